import { columns, paint, plain, section } from '@/lib/cli/format';
import type { Bundle, RepoChange } from '@/lib/engine/bundle/schema';
import {
  describeCitation,
  describeCriterion,
  describeFreeze,
  describeLink,
  RUNG_WORDS,
  VERDICT_WORDS,
} from '@/lib/engine/bundle/words';
import type { Link, Verdict } from '@/lib/engine/verdict/schema';
import { plural } from '@/lib/system/words';
import { renderEntries, renderStanding } from './ask';
import { renderCost } from './cost';
import { describeMeasurement } from './gates';
import { mark } from './marks';
import { describeTrend } from './metrics';
import { renderPulls } from './pulls';
import { layerOf } from './toggles';

const BLOCKERS_LISTED = 15;
const COLOURS = { ready: 'green', ready_with_waivers: 'yellow', pending: 'yellow', not_ready: 'red' } as const;

const cite = (link: Link): string => (describeLink(link) ? paint('dim', `  (${describeLink(link)})`) : '');

export function renderVerdict(task: string, verdict: Verdict): string[] {
  const { state, headline, lowered, waivers, steps, blockers } = verdict;
  const more = blockers.length - BLOCKERS_LISTED;
  return [
    `${paint('bold', paint(COLOURS[state], VERDICT_WORDS[state]))}  ${task}`,
    plain(headline),
    ...(lowered ? [paint('yellow', lowered.text)] : []),
    ...section(
      'Waived',
      waivers.flatMap(({ blocker, why, actor, reason }) => [
        `  ${plain(why)}  ${paint('dim', plain(`[${blocker}]`))}`,
        plain(`    by ${actor}: ${reason}`),
      ]),
    ),
    ...section(
      'The shortest way to READY',
      steps.flatMap(({ title, command }, index) => [
        `  ${index + 1}. ${plain(title)}`,
        ...(command ? [`     ${paint('cyan', command)}`] : []),
      ]),
    ),
    ...section('Blockers', [
      ...blockers
        .slice(0, BLOCKERS_LISTED)
        .map(({ id, why, link }) => `  ${paint('dim', plain(`[${id}]`))} ${plain(why)}${cite(link)}`),
      ...(more > 0 ? [`  and ${more} more; --json lists them all.`] : []),
    ]),
  ];
}

export function renderBundle(bundle: Bundle): string[] {
  const { task, verdict, change, verification, measurements, decisions, sources } = bundle;
  const gates = verification.gates.flatMap(({ id, from_level, status, reason, checks }) =>
    status === 'skipped'
      ? [[mark(status), from_level, id, paint('dim', reason ?? '')]]
      : checks.map((check) => [
          mark(check.status),
          from_level,
          check.check,
          `${check.waived ? 'waived: ' : ''}${check.reason ?? paint('dim', `run ${check.run}`)}`,
        ]),
  );
  const rungs = verification.rungs.map(({ name, status }) => `${name}: ${RUNG_WORDS[status]}`).join(' · ');
  return [
    ...renderVerdict(plain(`${task.id}  ${task.title}`.trim()), verdict),
    ...(bundle.frozen ? ['', plain(describeFreeze(bundle.frozen))] : []),
    ...section(
      'Acceptance',
      task.criteria.map((each) => `  [${each.accepted ? 'x' : ' '}] ${plain(describeCriterion(each))}`),
    ),
    ...section(
      'No change needed',
      change.no_change.map(({ repo, actor, reason }) => plain(`  ${repo}, says ${actor}: ${reason}`)),
    ),
    ...section(
      'Caveats',
      verdict.caveats.filter(({ kind }) => kind !== 'lowered').map(({ text, link }) => `  ${plain(text)}${cite(link)}`),
    ),
    ...renderPulls(bundle),
    ...section(
      `Reach and commits${change.basis ? ` (${change.basis})` : ''}`,
      change.reached.flatMap((name, index) => renderRepo(name, index, change.repos[name])),
    ),
    ...section(`Verification at level ${verification.configured_level}: ${verification.summary}`, [
      `  ${rungs}`,
      ...columns(gates, '  '),
    ]),
    ...section('Measured', [
      ...columns(
        measurements.taken.map((taken) => [...describeMeasurement(taken), describeTrend(taken.trend)]),
        '  ',
      ),
      ...(measurements.refusal ? [`  ${paint('yellow', measurements.refusal)}`] : []),
    ]),
    ...section(
      'Decisions',
      columns(
        decisions.recorded.map((each) => [
          each.id,
          each.value,
          layerOf(each),
          each.reason ?? paint('yellow', 'no reason recorded'),
        ]),
        '  ',
      ),
    ),
    ...section('Questions', [
      ...(bundle.course ? renderStanding(bundle.course).map((line) => `  ${line}`) : []),
      ...renderEntries(bundle.questions),
      ...bundle.citations.map((citation) => `  ${plain(describeCitation(citation))}`),
    ]),
    ...section('Cost', renderCost(bundle.cost)),
    ...section(
      'Sources',
      columns(
        sources.map(({ what, where }) => [what, paint('dim', where)]),
        '  ',
      ),
    ),
  ];
}

const STATES: Record<RepoChange['state'], string> = {
  read: '',
  shallow: 'shallow history, commits unknown',
  outside_git: 'not in git',
  unreadable: 'unreadable',
  unseen: 'no checkout seen',
};

function renderRepo(name: string, index: number, repo: RepoChange | undefined): string[] {
  if (!repo) return [];
  const facts = [
    repo.head && `${repo.branch ?? 'detached'} at ${repo.head.slice(0, 7)}`,
    STATES[repo.state] || (repo.commits.length === 0 ? 'no commit of this task' : `+${repo.added} −${repo.removed}`),
    repo.dirty && plural(repo.dirty, 'uncommitted file'),
    repo.worktree && `worktree ${repo.worktree}`,
  ];
  const commits = repo.deliveries.flatMap(({ id, named, commits }) =>
    commits.map(({ short, subject }) => `       ${named ? `${id} (${short})` : short}  ${plain(subject)}`),
  );
  return [`  ${index + 1}. ${name}  ${paint('dim', facts.filter(Boolean).join(', '))}`, ...commits];
}
