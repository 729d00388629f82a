import { quote } from 'shlex';
import { bareTitle } from '@/lib/engine/board/task';
import { describeState } from '@/lib/engine/consultations/stages';
import { ASK } from '@/lib/engine/packs/toggles';
import { isChosen } from '@/lib/engine/toggles/resolve';
import type { Brief } from '@/lib/operations/brief/show';
import { oneLine } from '@/lib/system/words';
import { plain, section } from './format';
import { layerOf } from './toggles';

const PASSAGE_LENGTH = 600;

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
    ...section('Decisions in force', decisionLines(brief)),
    ...section('To ask, at the stage named', bullets(toAsk)),
    ...section(brief.gates ? `Gates, at level ${brief.gates.level}` : 'Gates', gateLines(brief)),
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
  return [
    order.map((name) => (downstream.includes(name) ? `${name} (downstream)` : name)).join(' → '),
    ...(coupled.length > 0 ? [`Coupled, so check too: ${coupled.join(', ')}`] : []),
  ];
}

function decisionLines(brief: Brief): string[] {
  const decided = brief.decisions.filter(({ value }) => value !== ASK);
  const defaults = decided.filter((each) => !isChosen(each)).map(({ id, value }) => `${id}=${value}`);
  return bullets([
    ...decided
      .filter(isChosen)
      .map((each) => `${each.id}=${each.value}, from ${layerOf(each)}: ${each.reason ?? 'no reason was given'}`),
    ...(defaults.length > 0 ? [`By profile or default: ${defaults.join(' ')}`] : []),
  ]);
}

function gateLines({ gates }: Brief): string[] {
  if (!gates) return ['Unknown: see the problems below.'];
  if (gates.required.length === 0) return ['None applies, so nothing can be verified.'];
  return bullets(
    gates.required.map(({ id, from_level, repos, blocked }) => {
      const where = repos.length > 0 ? ` in ${repos.join(', ')}` : '';
      const why = blocked ? `; cannot run: ${blocked}` : '';
      return `${id} (${from_level})${where}${why}`;
    }),
  );
}
