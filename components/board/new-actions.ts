'use server';

import { redirect } from 'next/navigation';
import { hrefs } from '@/components/ui/hrefs';
import { newBoardTask } from '@/lib/operations/board/new';
import { act, type Failure } from '@/lib/server/page';

export interface Refusal {
  error: Failure;
  /** As they were typed. */
  fields: Record<string, string>;
  repos: string[];
}

export async function addTask(_: Refusal | null, form: FormData): Promise<Refusal> {
  const names = ['title', 'id', 'body', 'acceptance', 'depends_on', 'to', 'exclusive', 'scope'];
  const fields = Object.fromEntries(names.map((name) => [name, String(form.get(name) ?? '').replaceAll('\r\n', '\n')]));
  const items = (text = '', separator: string): string[] => text.split(separator).flatMap((item) => item.trim() || []);
  const repos = form.getAll('repos').map(String);
  const draft = {
    title: fields.title ?? '',
    id: fields.id?.trim() || undefined,
    body: fields.body,
    // A pasted list keeps its text and loses its bullets.
    acceptance: items(fields.acceptance, '\n').map((line) => line.replace(/^[-*]\s+(\[[ xX]\]\s+)?/, '')),
    depends_on: items(fields.depends_on, ','),
    to: fields.to || undefined,
    exclusive: Boolean(fields.exclusive),
  };
  const result = await act(newBoardTask, { ...draft, repos, yes: true }, fields.scope);
  if (result.ok) redirect(hrefs.task(result.value.task.id));
  return { error: result.error, fields, repos };
}
