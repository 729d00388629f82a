import * as z from 'zod';
import { type Home, homeSchema, isMerged, isOpen, type PullLookup, pullSchema } from '@/lib/engine/change/pull';
import type { Graph } from '@/lib/engine/graph/graph';
import type { Run } from '@/lib/engine/runs/records';
import { otherChecks } from './checks';
import { hasWorkAfter, headStateOf, type Lineage } from './heads';

const names = z.array(z.string());

export const listedPullSchema = pullSchema.extend({
  /** The units that it stands for: the touched ones, where there are any. */
  repos: names,
  head_state: z.enum(['current', 'behind', 'other']),
  /** GitHub could not be asked, so this is the last known state. */
  stale: z.boolean(),
  /** Repositories that it depends on, and that had not merged when it did. */
  merged_before: names,
});
export type ListedPull = z.infer<typeof listedPullSchema>;

const listedHomeSchema = homeSchema.omit({ units: true, pulls: true, marks: true }).extend({
  repos: names,
  touched: z.boolean(),
  /** It has commits of the task that no open or merged pull request carries. */
  missing: z.boolean(),
});
export type ListedHome = z.infer<typeof listedHomeSchema>;

export const pullStatusSchema = z.object({
  state: z.enum(['none', 'open', 'partly_merged', 'merged', 'unknown', 'elsewhere']),
  tried_at: z.string(),
  /** In merge order: those that are touched, have pull requests, or could not be asked. */
  repositories: z.array(listedHomeSchema),
});
export type PullStatus = z.infer<typeof pullStatusSchema>;

export interface PullView {
  pull_requests: ListedPull[];
  pull_status: PullStatus | null;
}

export interface Change {
  /** In order. */
  reached: readonly string[];
  touched: readonly string[];
  lineageOf(unit: string): Lineage | undefined;
  /** They say which jobs are deck's own. */
  runs: readonly Pick<Run, 'job'>[];
}

/** What GitHub last said, held against the commits that a bundle is about. */
export function viewPulls(graph: Graph, lookup: PullLookup | undefined, change: Change): PullView {
  if (!lookup) return { pull_requests: [], pull_status: null };
  const homes = homesInOrder(lookup, change);
  const pull_requests = homes.flatMap((home) =>
    home.pulls
      .toSorted((a, b) => a.number - b.number)
      .map((pull) => ({
        ...pull,
        checks: otherChecks(pull, change.runs),
        repos: home.repos,
        head_state: headStateOf(pull, home.pulls, home.lineage),
        stale: home.state === 'unknown',
        merged_before: pull.merged_at ? overtaken(graph, home, pull.merged_at, homes) : [],
      })),
  );
  const repositories = homes.map(({ units, pulls, marks, lineage, ...home }) => ({
    ...home,
    missing:
      home.touched &&
      home.state === 'read' &&
      !pulls.some(isOpen) &&
      (!pulls.some(isMerged) || hasWorkAfter(pulls, lineage)),
  }));
  return { pull_requests, pull_status: { state: stateOf(homes), tried_at: lookup.tried_at, repositories } };
}

type PlacedHome = Home & { repos: string[]; touched: boolean; lineage: Lineage | undefined };

export const blankHome = (units: string[], state: Home['state']): Home => ({
  units,
  state,
  remote: null,
  repository: null,
  read_at: null,
  problem: null,
  partial: null,
  pulls: [],
  marks: {},
});

function homesInOrder({ homes }: PullLookup, { reached, touched, lineageOf }: Change): PlacedHome[] {
  const asked = new Set(homes.flatMap(({ units }) => units));
  const problem = { message: 'It has not been looked up yet.', next: 'Run "deck bundle --pr" for this task.' };
  const unasked = touched
    .filter((unit) => !asked.has(unit))
    .map((unit) => ({ ...blankHome([unit], 'unknown'), problem }));
  return [...homes, ...unasked]
    .map((home) => {
      const changed = touched.filter((unit) => home.units.includes(unit));
      const repos = changed.length > 0 ? changed : reached.filter((unit) => home.units.includes(unit));
      const lineage = repos.map(lineageOf).find((each) => each?.head);
      return { ...home, repos, touched: changed.length > 0, lineage };
    })
    .filter((home) => home.repos.length > 0 && (matters(home) || (home.state === 'unknown' && home.remote !== null)))
    .sort((a, b) => reached.indexOf(a.repos[0] ?? '') - reached.indexOf(b.repos[0] ?? ''));
}

const isLive = ({ state }: Home['pulls'][number]): boolean => state !== 'closed';
const matters = ({ touched, pulls }: PlacedHome): boolean => touched || pulls.length > 0;

function overtaken(graph: Graph, home: PlacedHome, mergedAt: string, homes: readonly PlacedHome[]): string[] {
  const dependsOn = (later: PlacedHome, earlier: PlacedHome): boolean =>
    graph.upstream(later.repos.filter((unit) => graph.has(unit))).some((unit) => earlier.repos.includes(unit));
  return (
    homes
      .filter((other) => other.state === 'read' && (other.touched || other.pulls.some(isLive)))
      .filter(({ pulls }) => !pulls.some(({ merged_at }) => merged_at && Date.parse(merged_at) <= Date.parse(mergedAt)))
      // A monorepo can stand both before and after another repository, and then no order is right.
      .filter((other) => dependsOn(home, other) && !dependsOn(other, home))
      .flatMap(({ repos }) => repos)
  );
}

function stateOf(all: readonly PlacedHome[]): PullStatus['state'] {
  const homes = all.filter(matters);
  const pulls = homes.flatMap((home) => home.pulls);
  if ((pulls.length > 0 ? homes : all).some(({ state }) => state === 'unknown')) return 'unknown';
  if (!pulls.some(isMerged)) {
    if (pulls.some(isOpen)) return 'open';
    if (homes.some(({ partial }) => partial)) return 'unknown';
    return homes.length > 0 && homes.every(({ state }) => state === 'elsewhere') ? 'elsewhere' : 'none';
  }
  if (pulls.some(isOpen) || homes.some((home) => home.touched && !home.pulls.some(isMerged))) return 'partly_merged';
  return homes.some(({ partial }) => partial === 'open') ? 'unknown' : 'merged';
}
