import { quote } from 'shlex';
import { describeShared, SHARING_MEANS, type Shared, sharingNote } from '@/lib/engine/board/sharing';
import { bareTitle, isDone, type Task } from '@/lib/engine/board/task';
import type { claimTask } from '@/lib/operations/board/claim';
import type { finishTask } from '@/lib/operations/board/done';
import type { nextTask } from '@/lib/operations/board/next';
import type { explainConflict, listPendingDecisions, planBoard } from '@/lib/operations/board/plan';
import type { listBoard, showTask, whoamiOnBoard } from '@/lib/operations/board/show';
import type { OutputOf } from '@/lib/operations/operation';
import { HOW_TO_DECLARE } from '@/lib/operations/shared/board';
import { formatSource } from '@/lib/system/errors';
import { formatProblem } from '@/lib/system/problems';
import { listOf, plural } from '@/lib/system/words';
import { columns, listSection, paint, plain, section } from './format';

type Health = Pick<OutputOf<typeof listBoard>, 'sources' | 'partial' | 'problems'>;

const problemsSection = ({ problems }: Health): string[] =>
  section(
    'The board is not all there is to know',
    problems.map((problem) => `  ${paint('yellow', plain(problem))}`),
  );

const noteLines = (shared: readonly Shared[], subject?: string): string[] =>
  shared.length > 0 ? [`Note: ${plain(sharingNote(shared, subject))}`] : [];

function emptyLine({ sources, partial }: Health, what: string): string {
  if (sources.length === 0) return `There is no board. ${HOW_TO_DECLARE}`;
  return partial ? `${what} in the part of the board that could be read.` : `${what}.`;
}

function taskRow(task: Pick<Task, 'id' | 'title' | 'status' | 'holder' | 'repos' | 'kind' | 'stale'>): string[] {
  const marks = [task.kind === 'pull' && 'pull request', task.stale && 'cached'].filter(Boolean).join(', ');
  const cells = [
    task.id,
    task.status,
    task.holder ?? '–',
    task.repos.join(',') || '–',
    `${bareTitle(task)}${marks ? ` (${marks})` : ''}`,
  ].map(plain);
  return isDone(task) ? cells.map((cell) => paint('dim', cell)) : cells;
}

export function renderList(board: OutputOf<typeof listBoard>): string[] {
  return [
    ...(board.tasks.length > 0 ? columns(board.tasks.map(taskRow)) : [emptyLine(board, 'No tasks')]),
    ...problemsSection(board),
  ];
}

export function renderTask(task: OutputOf<typeof showTask>): string[] {
  const facts: [string, string | null | false | undefined][] = [
    ['status', `${task.status}${task.stale ? `, as cached at ${task.cached_at}` : ''}`],
    ['holder', task.holder ?? 'nobody'],
    ['closed by', task.closed && `${task.closed.by}${task.closed.forced ? ', by force' : ''}`],
    ['repositories', task.repos.join(', ') || 'none named, so it collides with every task'],
    ['unknown', task.unknown_repos.join(', ')],
    ['reach', task.order.join(' → ')],
    ['waits for', task.depends_on.join(', ')],
    ['decides', task.decides.join(', ')],
    ['target', task.target],
    ['runs', task.exclusive && 'alone'],
    ['as a', task.as_a],
    ['so that', task.so_that],
    ['labels', task.labels.join(', ')],
    ['source', [task.at && formatSource(task.at), task.url].filter(Boolean).join('  ')],
  ];
  return [
    `${paint('bold', plain(task.id))}  ${plain(bareTitle(task))}`,
    ...columns(
      facts.flatMap(([name, value]) => (value ? [[name, plain(value)]] : [])),
      '  ',
    ),
    ...renderCriteria(task),
    ...section('Notes', task.notes?.split('\n').map((line) => `  ${plain(line)}`) ?? []),
  ];
}

export function renderCriteria({ criteria }: OutputOf<typeof showTask>): string[] {
  const lines = criteria.map(
    ({ text, accepted, by }, index) =>
      `  ${index + 1}. [${accepted ? 'x' : ' '}] ${plain(text)}${by ? paint('dim', `  accepted by ${by}`) : ''}`,
  );
  return section('Acceptance', lines.length > 0 ? lines : ['  Its source carries no criteria.']);
}

export function renderPlan(plan: OutputOf<typeof planBoard>): string[] {
  const groups = plan.groups.flatMap(({ index, parallel, tasks, shared }) => {
    const lines = columns(tasks.map(taskRow), '  ');
    const reasons = tasks.map(({ held_from }) =>
      held_from.map(({ group, against, reason }) =>
        paint('dim', plain(`      not in group ${group}${against ? ` with ${against}` : ''}: ${reason}`)),
      ),
    );
    return section(`Group ${index}${parallel ? ', side by side' : ''}`, [
      ...lines.flatMap((line, at) => [line, ...(reasons[at] ?? []).slice(0, 3)]),
      ...describeShared(shared).map((note) => `  Note: ${plain(note)}`),
    ]);
  });
  const isEmpty = plan.groups.length + plan.unplaced.length === 0;
  return [
    isEmpty
      ? emptyLine(plan, 'No unfinished tasks')
      : `${plural(plan.groups.length, 'group')} of up to ${plan.parallelism}; ${plan.skipped.length} done.`,
    ...groups,
    ...(plan.groups.some(({ shared }) => shared.length > 0) ? ['', `Some tasks share checks. ${SHARING_MEANS}`] : []),
    ...section(
      'In no group',
      plan.unplaced.map(({ id, reason }) => plain(`  ${id}: ${reason}`)),
    ),
    ...listSection('Cautions', plan.cautions.map(plain)),
    ...section(
      'Decisions to make first',
      plan.pending_decisions.map(
        ({ id, question, blocks }) => `  ${id}: ${question} (${plural(blocks.length, 'task')})`,
      ),
    ),
    ...section(
      'Decided by a task',
      plan.owned_decisions.map(({ id, task }) => plain(`  ${id}: ${task}`)),
    ),
    ...problemsSection(plan),
  ];
}

export function renderWhy(answer: OutputOf<typeof explainConflict>): string[] {
  const cached = answer.cached_at ? [`A source cannot be read, so this is as of ${answer.cached_at}.`] : [];
  return [...whyLines(answer), ...cached].map(plain);
}

function whyLines({ a, b, parallel, conflict, shared, paths, waits }: OutputOf<typeof explainConflict>): string[] {
  if (parallel) return [`${a} and ${b} do not conflict: they can run side by side.`, ...noteLines(shared)];
  return [
    `${a} and ${b} cannot run side by side: ${conflict?.reason ?? `${waits?.task} waits for ${waits?.for}`}.`,
    ...(paths
      ? columns(
          [
            [a, paths.a.join(' → ')],
            [b, paths.b.join(' → ')],
          ],
          '  ',
        )
      : []),
  ];
}

export function renderQuestions(answer: OutputOf<typeof listPendingDecisions>): string[] {
  const questions = answer.questions.flatMap(({ id, question, options, blocks }) =>
    section(`${id}: ${question}`, [
      ...columns(
        options.map(({ value, description }) => [value, description]),
        '  ',
      ),
      paint('dim', plain(`  Waiting: ${listOf(blocks, 8)}`)),
    ]),
  );
  const head =
    questions.length > 0
      ? 'Answer each with "deck toggle set ID VALUE --team --why TEXT".'
      : emptyLine(answer, 'No decision is pending');
  return [head, ...questions, ...problemsSection(answer)];
}

export function renderClaim(answer: OutputOf<typeof claimTask>): string[] {
  const { task, already, taken_from, collisions, shared, waits_for } = answer;
  const warnings = [
    ...(task.repos.length === 0
      ? [
          `Which repositories does it change? It names none, so it collides with every task. Say so with "deck board claim ${quote(task.id)} --repos NAME…".`,
        ]
      : []),
    ...collisions.map(
      ({ task: other, holder, reason }) => `It collides with ${other}, which ${holder ?? 'somebody'} holds: ${reason}.`,
    ),
    ...(waits_for.length > 0 ? [`It waits for ${listOf(waits_for)}, not done yet.`] : []),
  ];
  return [
    plain(
      `${task.holder} ${already ? 'already holds' : 'holds'} ${task.id}${taken_from ? `, taken from ${taken_from} by force` : ''}: ${bareTitle(task)}`,
    ),
    ...warnings.map((warning) => paint('yellow', `Warning: ${plain(warning)}`)),
    ...noteLines(shared, 'It'),
    ...problemsSection(answer),
  ];
}

export function renderNext(answer: OutputOf<typeof nextTask>): string[] {
  const passed = answer.task ? [] : answer.passed_over.map(({ id, reason }) => plain(`  ${id}: ${reason}`));
  return [
    answer.task ? plain(`${answer.task.id}  ${bareTitle(answer.task)}`) : emptyLine(answer, 'No task is free'),
    ...passed,
    ...noteLines(answer.shared, 'It'),
    ...problemsSection(answer),
  ];
}

export function renderDone({ task, already, overridden, answered }: OutputOf<typeof finishTask>): string[] {
  if (answered) return [`${task.id} is done: its question has an answer.`];
  if (already) return [`${task.id} is done already.`];
  return [
    overridden.length > 0
      ? `You closed ${task.id} by force. Its bundle is frozen.`
      : `${task.id} is done${task.holder ? `, held by ${plain(task.holder)}` : ''}. Its bundle is frozen.`,
    ...(task.acceptance.length === 0 && overridden.length === 0
      ? ['Its source carries no acceptance criteria, so only the gates back this.']
      : []),
    ...listSection('Forced past these, which the bundle records under your name', overridden.map(plain)),
  ];
}

export function renderWhoami({ sources }: OutputOf<typeof whoamiOnBoard>): string[] {
  if (sources.length === 0) return [`There is no board. ${HOW_TO_DECLARE}`];
  return columns(
    sources.map(({ label, writable, account, token_origin, problem }) =>
      problem
        ? [label, 'unknown', plain(formatProblem(problem))]
        : [label, account ?? (writable ? 'nobody' : 'read only'), token_origin ? `token from ${token_origin}` : ''],
    ),
  );
}
