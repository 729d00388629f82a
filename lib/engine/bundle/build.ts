import { isInGit } from '@/lib/engine/checkout/report';
import { statusOf } from '@/lib/engine/evidence/run-view';
import type { Knowledge } from '@/lib/engine/knowledge';
import { readPacks } from '@/lib/engine/packs/load';
import { type SettingInForce, togglesInForce } from '@/lib/engine/toggles/in-force';
import { isChosen } from '@/lib/engine/toggles/resolve';
import { formatSource } from '@/lib/system/errors';
import { formatProblem } from '@/lib/system/problems';
import { plural, unique } from '@/lib/system/words';
import { askedCaveats, askedOf } from './asked';
import { blockersOf, rerunCommand } from './blockers';
import { caveatsOf } from './caveats';
import { changeOf } from './change';
import { type Facts, gatherFacts, type TaskRecords } from './facts';
import { findingsOf } from './findings';
import { measurementsOf, slideCaveats } from './measurements';
import { mountHygiene } from './mounts';
import { boardCaveats, taskOf } from './on-board';
import { pullCaveats } from './pulls';
import type { Blocker, Bundle, Verdict } from './schema';
import { stepsOf } from './steps';
import { TeamStandard } from './team';
import { verificationOf } from './verification';

/** A function of knowledge, records and reports alone: it asks git nothing. `leaveOutGate` is the gate that is asking. */
export function buildBundle(knowledge: Knowledge, records: TaskRecords, leaveOutGate?: string): Bundle {
  const facts = gatherFacts(knowledge, records);
  const found = findingsOf(facts, leaveOutGate);
  const { findings } = found;
  const team = new TeamStandard(facts);
  const change = changeOf(facts);
  const { blockers, waivers } = applyWaivers(facts, blockersOf(facts, findings, change, team));
  const verification = verificationOf(facts, found, new Set(waivers.map(({ blocker }) => blocker)));
  const lowered = team.lowered();
  const { measurements, problems } = measurementsOf(facts, findings);
  const caveats = [
    ...(lowered ? [{ kind: 'lowered', text: lowered.text, link: { run: facts.last?.id, toggle: 'gate_level' } }] : []),
    ...askedCaveats(facts),
    ...pullCaveats(facts),
    ...boardCaveats(facts),
    ...slideCaveats(measurements),
    ...caveatsOf({ facts, findings, change, verification, team }),
  ];
  const warnings = [
    ...facts.knowledge.part(readPacks).problems,
    ...facts.board.problems,
    ...facts.asked.unread.map(({ problem }) => problem),
    ...facts.knowledge.warnings,
    ...problems,
  ];
  const state = stateOf(blockers, waivers);
  const reports = change.reached.flatMap((repo) => facts.reports.get(repo) ?? []);
  const inGit = reports.filter(isInGit);
  return {
    task: taskOf(facts),
    frozen: null,
    verdict: {
      ready: blockers.length === 0,
      state,
      headline: headlineOf(state, blockers, waivers, verification),
      waivers,
      blockers,
      steps: stepsOf(
        blockers,
        rerunCommand(facts, findings, team),
        facts.inputs.flatMap((repo) => facts.reports.get(repo) ?? []),
      ),
      lowered,
      caveats,
      qualifiers: caveats.map(({ text }) => text),
      heads: reports.flatMap(({ repo, branch, head }) => (head ? [{ repo, branch, head }] : [])),
      reported: reports.map(({ at }) => at).sort()[0] ?? null,
    },
    change,
    verification,
    measurements,
    decisions: {
      recorded: decisionsOf(facts, isChosen),
      owned: decisionsOf(facts, ({ id }) => facts.board.task?.decides.includes(id) ?? false),
    },
    ...askedOf(facts, findings),
    ...facts.pullView,
    cost: null,
    hygiene: {
      ...mountHygiene(facts),
      dirty: Object.fromEntries(
        inGit.filter(({ dirty }) => dirty > 0).map(({ repo, dirty_paths }) => [repo, dirty_paths]),
      ),
      unpushed: Object.fromEntries(inGit.flatMap(({ repo, unpushed }) => (unpushed ? [[repo, unpushed]] : []))),
    },
    sources: sourcesOf(facts, verification),
    warnings,
    problems: warnings.map(formatProblem),
  };
}

function applyWaivers({ waivers }: Facts, all: readonly Blocker[]): Pick<Verdict, 'blockers' | 'waivers'> {
  const paired = all.map((blocker) => ({
    blocker,
    waiver: waivers.findLast((each) => each.blocker === blocker.id && each.inputs === blocker.inputs),
  }));
  return {
    blockers: paired.filter(({ waiver }) => !waiver).map(({ blocker }) => blocker),
    waivers: paired.flatMap(({ blocker: { why, link }, waiver }) => (waiver ? [{ ...waiver, why, link }] : [])),
  };
}

export function stateOf(blockers: readonly Blocker[], waivers: Verdict['waivers']): Verdict['state'] {
  if (blockers.length === 0) return waivers.length > 0 ? 'ready_with_waivers' : 'ready';
  return blockers.every(({ kind }) => ['pending', 'apart', 'awaited'].includes(kind)) ? 'pending' : 'not_ready';
}

function headlineOf(
  state: Verdict['state'],
  blockers: readonly Blocker[],
  waivers: Verdict['waivers'],
  { passed, required }: Bundle['verification'],
): string {
  const tally = `${passed} of ${plural(required, 'required check')} passed on the current code`;
  if (state === 'ready') return `${tally}.`;
  if (state === 'ready_with_waivers')
    return `${tally}, and ${plural(waivers.length, 'blocker was', 'blockers were')} waived.`;
  const first = blockers.find(({ kind }) => kind === 'no_evidence') ?? blockers[0];
  return first?.why ?? `${tally}.`;
}

function decisionsOf(
  { toggles, reach }: Facts,
  isWanted: (setting: SettingInForce) => boolean,
): Bundle['decisions']['recorded'] {
  return togglesInForce(toggles, reach.reached)
    .filter(isWanted)
    .map((setting) => ({
      ...setting,
      title: toggles.catalog.toggles.get(setting.id)?.title ?? setting.id,
      why_missing: setting.reason === null,
    }));
}

function sourcesOf(facts: Facts, verification: Bundle['verification']): Bundle['sources'] {
  const {
    knowledge: { workspace },
    runs,
    reports,
    reach,
  } = facts;
  const file = (what: string, path: string): Bundle['sources'][number] => ({
    what,
    where: formatSource({ file: path }),
    link: { source: { file: path } },
  });
  const { task } = facts.board;
  const taskPlace = task?.at ? formatSource(task.at) : task?.url;
  const cited = new Set(verification.gates.flatMap(({ checks }) => checks.flatMap(({ run, flaky }) => [run, flaky])));
  const gateFiles = verification.gates.filter(({ checks }) => checks.length > 0).map(({ source }) => source.file);
  return [
    ...(taskPlace
      ? [{ what: 'The task', where: taskPlace, link: { task: facts.task, source: task?.at ?? undefined } }]
      : []),
    file('Repositories and edges', workspace.descriptor.file),
    ...unique(gateFiles).map((path) => file('Gates', path)),
    ...unique(decisionsOf(facts, isChosen).flatMap(({ at }) => at?.file ?? [])).map((path) => file('Choices', path)),
    ...runs
      .filter((run) => cited.has(run.id) || run === facts.last)
      .map((run) => ({
        what: `Run by ${run.actor} on ${run.machine} (${statusOf(run)})`,
        where: run.id,
        link: { run: run.id },
      })),
    ...reach.reached.flatMap((repo) => {
      const report = reports.get(repo);
      const head = report?.head ? `${report.branch ?? 'detached'} at ${report.head.slice(0, 7)}` : 'commit unknown';
      return report ? [{ what: `Checkout of ${repo} on ${report.machine}`, where: head, link: { repo } }] : [];
    }),
  ];
}
