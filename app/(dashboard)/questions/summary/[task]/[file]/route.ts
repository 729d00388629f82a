import { notFound } from 'next/navigation';
import { summaryMarkdown } from '@/lib/engine/consultations/stages';
import { plainText } from '@/lib/operations/api';
import { showStageSummaries } from '@/lib/operations/consultations/stages';
import { load } from '@/lib/server/page';
import { problemResponse } from '@/lib/server/problem';

/** `intent.md` and `spec.md`, as downloads. */
export async function GET(
  _: Request,
  { params }: { params: Promise<{ task: string; file: string }> },
): Promise<Response> {
  const { task, file } = await params;
  const loaded = await load(showStageSummaries, { task });
  if (!loaded.ok) return problemResponse(loaded.error);
  const summary = loaded.value.summaries.find(({ stage }) => `${stage}.md` === file);
  if (!summary) notFound();
  return plainText(summaryMarkdown(task, summary), file);
}
