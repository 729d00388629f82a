import { buildBundle } from '@/lib/engine/bundle/build';
import { evidenceOf, knowledgeForTask, levelsAfter, type TaskRecords, worktreesOf } from '@/lib/engine/bundle/facts';
import { Look } from '@/lib/engine/bundle/look';
import { NO_SESSION } from '@/lib/engine/bundle/reach';
import { wantsCi } from '@/lib/engine/bundle/team';
import { Sites } from '@/lib/engine/checkout/sites';
import { unitsOf } from '@/lib/engine/evidence/standing';
import { coverOf } from '@/lib/engine/gates/cover';
import { chooseLevels, type Levels } from '@/lib/engine/gates/levels';
import { readGates } from '@/lib/engine/gates/load';
import { type GatePlan, Planner, skipped } from '@/lib/engine/gates/plan';
import { requireDeclaredTargets } from '@/lib/engine/gates/readiness';
import { narrowPlan, onlyGates } from '@/lib/engine/gates/selection';
import { onlyShard } from '@/lib/engine/gates/shards';
import type { Knowledge } from '@/lib/engine/knowledge';
import { readPacks } from '@/lib/engine/packs/load';
import { standpointOf, Toggles } from '@/lib/engine/toggles/resolve';
import { requireDescriptor, requireRepo } from '@/lib/engine/workspace/workspace';
import { DeckError } from '@/lib/system/errors';

export interface RunRequest {
  repos: string[];
  level?: string | undefined;
  only: string[];
  stale: boolean;
  shard?: string | undefined;
  /** Its results will count as CI's. */
  isCi?: boolean;
}

/** All that is decided before anything runs or is stored. A dry run is this. */
export interface PreparedRun {
  planner: Planner;
  look: Look;
  covered: string[];
  levels: Levels;
  plans: GatePlan[];
}

export async function prepareRun(given: Knowledge, records: TaskRecords, request: RunRequest): Promise<PreparedRun> {
  const { task, runs } = records;
  // `--stale` goes on from the last run, so it keeps that run's scope and level unless it is given others.
  const knowledge = request.stale && !given.env.scope ? knowledgeForTask(given, runs) : given;
  requireDescriptor(knowledge.workspace);
  for (const name of request.repos) requireRepo(knowledge.workspace, name);
  requireGates(knowledge);
  const toggles = new Toggles(knowledge, standpointOf(knowledge, task));
  const sites = new Sites(knowledge.workspace, request.stale ? worktreesOf(records.reports) : []);
  const planner = new Planner(knowledge, toggles, sites);
  const look = await Look.take(knowledge, sites, toggles, records);

  const reach = look.reach(true);
  // The session "default" is every terminal's, so its earlier runs say nothing about this one.
  const hasReach = request.stale || (!reach.assumed && task !== NO_SESSION);
  const bundle = request.stale ? buildBundle(knowledge, { ...records, reports: look.reports(true) }) : null;
  // Only a pass over as many repositories clears the failure of a `once` gate.
  const failedIn = (bundle?.verification.gates ?? [])
    .flatMap(({ checks }) => checks.filter(({ status }) => status === 'failed'))
    .flatMap(({ repo, run }) => repo ?? runs.find(({ id }) => id === run)?.covered_repos ?? [])
    .filter((name) => knowledge.graph.has(name));
  const covered = coverOf(
    knowledge,
    request.repos.length > 0 ? request.repos : hasReach ? [...reach.reached, ...failedIn] : [],
  );
  const levels =
    request.stale && request.level === undefined
      ? levelsAfter(toggles, covered, runs.at(-1))
      : chooseLevels(toggles, covered, request.level);
  requireDeclaredTargets(toggles, covered);
  await look.include(covered);

  const all = planner.plan(covered, levels);
  const chosen = request.only.length > 0 ? onlyGates(all, request.only) : all;
  const plans = request.shard ? onlyShard(planner, chosen, request.shard) : chosen;
  if (!bundle) return { planner, look, covered, levels, plans };

  // Held against the disk, not against a report kept from another branch: this is what the gates would run on.
  const onDisk = new Map([...records.reports, ...look.sightings().map(({ report }) => [report.repo, report] as const)]);
  const evidence = evidenceOf(knowledge, { ...records, reports: onDisk }, reach);
  const waived = new Set(
    bundle.verification.gates.flatMap(({ checks }) => checks.flatMap(({ check, waived }) => (waived ? [check] : []))),
  );
  const wanted = new Set(request.repos.length > 0 || reach.reached.length === 0 ? covered : reach.reached);
  const needed = narrowPlan(plans, (check) => {
    const standing = evidence.standingOf(check, [...wanted]);
    const awaitsCi =
      standing.attempt?.run.origin === 'local' && request.isCi && wantsCi(toggles, unitsOf(standing.attempt));
    if (standing.state === 'passed' && !awaitsCi)
      return skipped('current', `it passed on the same inputs in run ${standing.attempt.run.id}`);
    if (waived.has(check.key)) return skipped('unselected', 'a lead waived it');
    const isBeside = check.repo !== null && !wanted.has(check.repo) && standing.state !== 'failed';
    return isBeside ? skipped('unselected', "it is outside the task's reach") : null;
  });
  return { planner, look, covered, levels, plans: needed };
}

function requireGates(knowledge: Knowledge): void {
  const [missing] = knowledge.part(readPacks).missing;
  if (knowledge.part(readGates).length > 0) return;
  if (missing)
    throw new DeckError('not_found', `No gate is declared. ${missing.message}`, missing.next, missing.source);
  throw new DeckError(
    'refused',
    'No gate is declared, so nothing can be verified.',
    'Add one to config/gates.yaml in a pack. "deck pack new" makes a pack.',
  );
}
