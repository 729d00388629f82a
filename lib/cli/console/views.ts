import path from 'node:path';
import type { Terminal } from '@/lib/cli/terminal';
import { pendingToggles } from '@/lib/operations/toggles/ask-plan';
import { listToggles } from '@/lib/operations/toggles/list';
import { columns, paint, plain, section } from '@/lib/text/format';
import { WORDS } from './words';

const HEADLINE_TOGGLES = ['gate_level', 'deploy_mode', 'target'];

export async function statusView(terminal: Terminal): Promise<string[]> {
  const { workspace, scope, repo, profile, toggles } = await terminal.call(listToggles, {});
  const { questions } = await terminal.call(pendingToggles, {});
  const { knowledge } = terminal.context;
  const rowsOf = (some: typeof toggles): string[] =>
    columns(
      some.map(({ id, value, layer }) => [id, plain(value ?? 'no value'), paint('dim', layer)]),
      '  ',
    );
  return [
    ...columns([
      ['Workspace', knowledge.workspace.name ?? path.basename(workspace)],
      ...(scope ? [['Scope', scope]] : []),
      ...(repo ? [['Repository', repo]] : []),
      ['Session', knowledge.session],
      ['Profile', profile],
      ['To ask', questions.length > 0 ? `${questions.length}; see "asks"` : 'nothing'],
    ]),
    ...section('In force', rowsOf(toggles.filter(({ id }) => HEADLINE_TOGGLES.includes(id)))),
    ...section('Chosen for this task', rowsOf(toggles.filter(({ layer }) => layer === 'task'))),
  ];
}

export async function asksView(terminal: Terminal, stage: string | undefined): Promise<string[]> {
  const { questions } = await terminal.call(pendingToggles, { stage });
  if (questions.length === 0) return [`There is nothing to ask${stage ? ` at ${stage}` : ''}.`];
  return [
    ...questions.flatMap(({ id, question, options }) => [
      `${paint('bold', id)}  ${plain(question)}`,
      `  ${plain(options.map(({ value }) => value).join(', '))}`,
    ]),
    '',
    'Answer with: set ID VALUE',
  ];
}

export const helpView = (): string[] => [
  ...columns(WORDS.map(({ names, usage, about }) => [`${names.join(', ')} ${usage}`.trim(), paint('dim', about)])),
  '',
  'Any deck command works too, without "deck". "--help" lists them, and Tab completes.',
];
