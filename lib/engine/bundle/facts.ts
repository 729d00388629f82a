import { OUTSIDE_GIT, UNKNOWN } from '@/lib/engine/checkout/fingerprints';
import type { Report } from '@/lib/engine/checkout/report';
import { Sites } from '@/lib/engine/checkout/sites';
import type { Run, Snapshot, Waiver } from '@/lib/engine/evidence/records';
import { Evidence } from '@/lib/engine/evidence/standing';
import { chooseLevels, type Levels } from '@/lib/engine/gates/levels';
import { Planner } from '@/lib/engine/gates/plan';
import type { Knowledge } from '@/lib/engine/knowledge';
import type { SeriesId } from '@/lib/engine/metrics/sample';
import type { Trend } from '@/lib/engine/metrics/trend';
import type { MountReport } from '@/lib/engine/mount/report';
import type { PullLookup } from '@/lib/engine/pulls/record';
import { type PullView, viewPulls } from '@/lib/engine/pulls/view';
import { environmentName, type Standpoint, standpointOf, Toggles } from '@/lib/engine/toggles/resolve';
import { isDeckError } from '@/lib/system/errors';
import type { Problem } from '@/lib/system/problems';
import { type Asked, NOTHING_ASKED } from './asked';
import { NO_BOARD, type OnBoard } from './on-board';
import { reachOfTask, type TaskReach } from './reach';

/** A series' trend up to a run's own sample, and what could not be read on the way. Null when the run's store keeps nothing. */
export type Trends = (run: Run, series: SeriesId) => { trend: Trend; problems: readonly Problem[] } | null;

/** All that the store holds about a task. */
export interface TaskRecords {
  task: string;
  /** Oldest first. */
  runs: readonly Run[];
  snapshots: ReadonlyMap<string, Snapshot>;
  reports: ReadonlyMap<string, Report>;
  waivers: readonly Waiver[];
  board?: OnBoard;
  asked?: Asked;
  pulls?: PullLookup | undefined;
  mounts?: readonly MountReport[];
  /** Why these may not be all of the team's records, or not as the server has them. */
  apart?: Problem | undefined;
  /** Left out by callers that need the verdict alone. */
  trends?: Trends;
}

/** A task's records, with the knowledge that they are held against. Each part of a bundle is a function of these. */
export interface Facts extends TaskRecords {
  board: OnBoard;
  asked: Asked;
  knowledge: Knowledge;
  last: Run | undefined;
  toggles: Toggles;
  planner: Planner;
  reach: TaskReach;
  /** The reach and all that impacts it. */
  inputs: string[];
  levels: Levels;
  /** Why the level could not be told. The top rung stands in. */
  levelProblem: Problem | null;
  evidence: Evidence;
  pullView: PullView;
}

/** A task is judged under the scope of its last run, whoever asks. */
export function knowledgeForTask(knowledge: Knowledge, runs: readonly Run[]): Knowledge {
  const last = runs.at(-1);
  if (!last || (last.scope === null && knowledge.env.scope)) return knowledge;
  return knowledge.underScope(last.scope !== null && knowledge.workspace.scopes.has(last.scope) ? last.scope : null);
}

/** The session and the environment are those of the last run, so that a terminal and a page give one verdict. */
export function standpointForTask(knowledge: Knowledge, task: string, last: Run | undefined): Standpoint {
  if (!last) return standpointOf(knowledge, task);
  const fromEnvironment = last.toggles.filter(({ layer }) => layer === 'environment');
  const vars = Object.fromEntries(fromEnvironment.map(({ id, value }) => [environmentName(id), value]));
  // A team server has no file of the machine that ran.
  const recorded = knowledge.location.hosted ? last.toggles.filter(({ team }) => !team) : [];
  return { ...standpointOf(knowledge, task, last.session), vars, recorded };
}

export const worktreesOf = (reports: ReadonlyMap<string, Report>): string[] =>
  [...reports.values()].flatMap(({ worktree }) => worktree ?? []);

export function gatherFacts(given: Knowledge, records: TaskRecords): Facts {
  const { task, runs, reports } = records;
  const knowledge = knowledgeForTask(given, runs);
  const last = runs.at(-1);
  const toggles = new Toggles(knowledge, standpointForTask(knowledge, task, last));
  const planner = new Planner(knowledge, toggles, new Sites(knowledge.workspace, worktreesOf(reports)));
  const reach = reachOfTask(knowledge.graph, records);
  return {
    ...records,
    board: records.board ?? NO_BOARD,
    asked: records.asked ?? NOTHING_ASKED,
    ...levelsOf(planner, reach.reached, last),
    knowledge,
    last,
    toggles,
    planner,
    reach,
    inputs: knowledge.graph.upstream(reach.reached),
    evidence: evidenceOf(knowledge, records, reach),
    pullView: viewPulls(knowledge.graph, records.pulls, { ...reach, runs, lineageOf: (unit) => reports.get(unit) }),
  };
}

export function evidenceOf(
  { graph }: Knowledge,
  { runs, snapshots, reports }: TaskRecords,
  reach: TaskReach,
): Evidence {
  const changed = new Set([...reach.named, ...reach.touched]);
  return new Evidence(graph, runs, snapshots, {
    fingerprint: (unit) => reports.get(unit)?.fingerprint,
    leftAlone(unit) {
      const report = reports.get(unit);
      const mayHaveChanged =
        report && (report.dirty > 0 || report.shallow || [UNKNOWN, OUTSIDE_GIT].includes(report.fingerprint));
      return !changed.has(unit) && !mayHaveChanged;
    },
  });
}

/** The level of the task's last run, else `gate_level`. */
export function levelsAfter(toggles: Toggles, repos: readonly string[], last: Run | undefined): Levels {
  return chooseLevels(toggles, repos, last && !last.repo_levels ? last.level : undefined, last?.repo_levels ?? {});
}

function levelsOf(
  { toggles, ladder }: Planner,
  repos: readonly string[],
  last: Run | undefined,
): Pick<Facts, 'levels' | 'levelProblem'> {
  try {
    return { levels: levelsAfter(toggles, repos, last), levelProblem: null };
  } catch (error) {
    if (!isDeckError(error) || error.code === 'invalid_file') throw error;
    const { message, next, source } = error;
    return { levels: { level: ladder.at(-1) ?? '', repo_levels: null }, levelProblem: { message, next, source } };
  }
}
