import path from 'node:path';
import { quote } from 'shlex';
import { bareTitle } from '@/lib/engine/board/task';
import { describeState } from '@/lib/engine/consultations/stages';
import { ASK } from '@/lib/engine/packs/toggles';
import { testCountsBesideBase } from '@/lib/engine/test-reports/words';
import { NOT_ENFORCED } from '@/lib/engine/toggles/not-enforced';
import { isChosen } from '@/lib/engine/toggles/resolve';
import type { Brief } from '@/lib/operations/brief/show';
import type { BriefCheckout } from '@/lib/operations/brief/work';
import { listOf, oneLine } from '@/lib/system/words';
import { plain, plainLines, section } from './format';
import { explainsFailure, failedTestLines } from './tests';
import { layerOf } from './toggles';

const PASSAGE_LENGTH = 600;
const FOLDERS_LISTED = 40;
const COMMANDS_LISTED = 6;
const FAILURES_LISTED = 20;
const TAILS_SHOWN = 3;
const TESTS_SHOWN = 3;
const TAIL_LENGTH = 2000;

const bullets = (lines: readonly string[]): string[] => lines.map((line) => `- ${oneLine(line)}`);

/** An agent reads every word, so a long text is cut, and says where the rest is. */
function truncate(text: string, command: string): string {
  return text.length > PASSAGE_LENGTH ? `${text.slice(0, PASSAGE_LENGTH)}… (the rest: ${command})` : text;
}

const consultationLine = (id: string | null, question: string, state: string): string =>
  `${truncate(question, 'deck ask show')} ${truncate(state, 'deck ask show')} [${id}]`;

/** Without columns, whose padding costs tokens. */
export function renderBrief(brief: Brief): string[] {
  const entries = (status: string): string[] =>
    brief.consultations
      .filter((entry) => entry.status === status)
      .map((entry) => consultationLine(entry.id, entry.question, describeState(entry)));
  const toAsk = brief.to_ask.map(
    ({ id, stage, question, options }) =>
      `${id} (${stage}): ${question} ${options.map(({ value }) => value).join(' | ')}`,
  );
  const related = brief.related.map(({ id, title, text }) => consultationLine(id, title, text));
  const flag = `--task ${quote(brief.id)}`;
  return [
    ...goalLines(brief),
    ...section('Criteria', bullets(brief.criteria.map(({ text, accepted }) => `[${accepted ? 'x' : ' '}] ${text}`))),
    ...section('Order', orderLines(brief)),
    ...section(
      'Folders',
      capped(
        brief.checkouts.map((each) => checkoutLines(each).join('\n')),
        FOLDERS_LISTED,
        'deck path REPO',
      ),
    ),
    ...section('Decisions in force', decisionLines(brief, true)),
    ...section(`Decisions ${NOT_ENFORCED}: follow them, though nothing checks it`, decisionLines(brief, false)),
    ...section('Decisions that a gate may read', decisionLines(brief, null)),
    ...section('To ask, at the stage named', bullets(toAsk)),
    ...section(brief.gates ? `Gates, at level ${brief.gates.level}` : 'Gates', gateLines(brief)),
    ...section('Current failures', failureLines(brief)),
    ...section(`Stage: ${brief.stage}, ${brief.route}`, bullets(brief.approvals)),
    ...section('Open questions', bullets(entries('open'))),
    ...section('Settled for this task', bullets(entries('resolved'))),
    ...section('Earlier answers that may apply', bullets(related)),
    ...section('Problems', bullets(brief.problems)),
    '',
    plain(`Name ${brief.id} in each commit. Verify with "deck gate run ${flag}", then "deck bundle ${flag}".`),
  ];
}

function goalLines({ id, task, waits_for }: Brief): string[] {
  if (!task) return [plain(`${id} is on no board that could be read, so its goal and criteria are unknown.`)];
  const cached = task.stale ? `, as cached at ${task.cached_at}` : '';
  return [
    `${id}: ${bareTitle(task)}`,
    `${task.status}, held by ${task.holder ?? 'nobody'}${cached}`,
    task.as_a && `As a: ${task.as_a}`,
    task.so_that && `So that: ${task.so_that}`,
    task.notes && `Notes: ${truncate(oneLine(task.notes), 'deck board show')}`,
    task.url,
    waits_for.length > 0 && `Waits for: ${waits_for.join(', ')}`,
    task.decides.length > 0 && `Is to decide: ${task.decides.join(', ')}`,
  ].flatMap((line) => (line ? oneLine(line) : []));
}

function orderLines({ order, downstream, coupled }: Brief): string[] {
  if (order.length === 0) return ['Unknown: the task names no repository. "deck impact REPO" gives the reach of one.'];
  const ordered = order.filter((name) => !coupled.includes(name));
  return [
    ordered.map((name) => (downstream.includes(name) ? `${name} (downstream)` : name)).join(' → '),
    ...(coupled.length > 0 ? [`Coupled, so check too: ${coupled.join(', ')}`] : []),
  ];
}

const UNREAD = {
  unseen: 'no machine has reported on it',
  missing: 'not checked out here',
  outside_git: 'not in git',
  unreadable: 'git cannot read it',
};

function checkoutLines(checkout: BriefCheckout): string[] {
  const { top, is_worktree, repos, state, branch, base, uncommitted, conflicts, why, command } = checkout;
  const [first] = repos;
  const isOne = repos.length === 1 && (top === null || first?.folder === top);
  const place = isOne ? `${first?.name}: ${first?.folder ?? 'no folder is declared'}` : (top ?? 'One checkout');
  const own = branch ? `the task's branch is ${branch}` : 'the task has no branch here yet';
  const facts = [
    state === 'read' || state === 'reported' ? `${own}${base ? `, and the base is ${base}` : ''}` : UNREAD[state],
    uncommitted && 'it has uncommitted files',
    conflicts.length > 0 && `it conflicts with its base in ${listOf(conflicts)}`,
    why && (state === 'unreadable' ? why : `the working copy ${why}`),
    state === 'reported' && 'as last reported',
  ];
  const folderOf = (folder: string | null): string =>
    top && folder ? path.relative(top, folder) || '.' : (folder ?? '?');
  return [
    `- ${place}${is_worktree ? ' (a worktree)' : ''}; ${facts.filter(Boolean).join('; ')}`,
    ...(isOne
      ? []
      : capped(
          repos.map(({ name, folder }) => `  ${name}: ${folderOf(folder)}`),
          FOLDERS_LISTED,
          'deck path REPO',
        )),
    ...(command ? [`  Before the gates: ${command}`] : []),
  ].map(plain);
}

const capped = (lines: string[], most: number, rest: string): string[] =>
  lines.length > most ? [...lines.slice(0, most), `  and ${lines.length - most} more (${rest})`] : lines;

/** A default is nobody's decision. The values of a profile are, once somebody has chosen that profile. */
function decisionLines({ decisions }: Brief, enforced: boolean | null): string[] {
  const decided = decisions.filter((each) => each.value !== ASK && each.enforced === enforced);
  const chosen = decided.filter(isChosen);
  const hasProfile = decisions.some((each) => each.id === 'profile' && each.value !== ASK && isChosen(each));
  const byProfile = hasProfile ? decided.filter(({ layer }) => layer === 'profile') : [];
  return bullets([
    ...chosen.map((each) => `${each.id}=${each.value}, from ${layerOf(each)}: ${each.reason ?? 'no reason was given'}`),
    ...(byProfile.length > 0
      ? [`By the profile: ${byProfile.map(({ id, value }) => `${id}=${value}`).join(' ')}`]
      : []),
  ]);
}

function gateLines({ gates, root }: Brief): string[] {
  if (!gates) return ['Unknown: see the problems below.'];
  if (gates.required.length === 0) return ['None applies, so nothing can be verified.'];
  const within = (repos: readonly string[]): string => (repos.length > 0 ? repos.join(', ') : (root ?? 'the root'));
  return gates.required.flatMap(({ id, from_level, repos, commands, blocked }) => {
    const why = blocked ? `; cannot run: ${blocked}` : '';
    const lines = commands.map(({ command, repos }) => {
      const text = plainLines(truncate(command, 'deck gate list')).join('\n    ');
      return `  ${commands.length > 1 ? `${plain(within(repos))}: ` : ''}$ ${text}`;
    });
    return [
      ...bullets([`${id} (${from_level}) in ${within(repos)}${why}`]),
      ...capped(lines, COMMANDS_LISTED, 'deck gate list'),
    ];
  });
}

const FAILURE_WORDS = {
  failed: 'failed',
  blocked: 'could not run',
  stale: 'failed on other content, and has not run since',
};

function failureLines({ id, failures }: Brief): string[] {
  const lines = failures
    .slice(0, FAILURES_LISTED)
    .flatMap(({ check, status, reason, next, tail, repo, report }, at) => [
      ...bullets([`${check} ${FAILURE_WORDS[status]}${reason ? `: ${reason}` : ''}${next ? `. ${next}` : ''}`]),
      ...(report?.tests ? [`  Tests: ${testCountsBesideBase(report)}`] : []),
      ...(report && at < TAILS_SHOWN
        ? failedTestLines(
            { ...report, failures: report.failures.slice(0, TESTS_SHOWN) },
            repo,
            '  ',
            `deck gate tests ${quote(check)} --task ${quote(id)}`,
          )
        : []),
      ...(tail && at < TAILS_SHOWN && !explainsFailure(report)
        ? plainLines(tail.length > TAIL_LENGTH ? `${tail.slice(0, TAIL_LENGTH)}…` : tail, '  │ ')
        : []),
    ]);
  const logged = failures.find((failure) => failure.logged);
  const command = logged && `deck brief --task ${quote(id)} --log ${quote(logged.check)}`;
  return [
    ...lines,
    ...(failures.length > FAILURES_LISTED ? [`- and ${failures.length - FAILURES_LISTED} more (deck bundle)`] : []),
    ...(command ? [plain(`For a whole log, use the tool gate_log, or "${command}".`)] : []),
  ];
}
