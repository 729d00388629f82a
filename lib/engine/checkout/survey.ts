import { hostname } from 'node:os';
import pMap from 'p-map';
import type { Knowledge } from '@/lib/engine/knowledge';
import { LIMITS } from '@/lib/system/limits';
import { type Fetched, readFetched } from './fetched';
import { ABSENT, checkoutFailure, GIT_PROCESSES, OUTSIDE_GIT, UNKNOWN, type UnitContent } from './fingerprints';
import { attribute, History, type LoggedCommit } from './history';
import { Ownership } from './ownership';
import { type Commit, combineReports, type Report, type Sighting } from './report';
import { checkoutsOf, type SiteCheckout, type Sites, worktreeOf } from './sites';

export interface SurveyRequest {
  task: string;
  since: string | null;
  trailer: string | null;
  /** The task's reports so far. */
  stored: ReadonlyMap<string, Report>;
}

interface CheckoutState extends Pick<Report, 'branch' | 'head' | 'shallow' | 'unpushed' | 'newer_head' | 'error'> {
  commits: Map<string, Commit[]>;
  window: Map<string, Commit[]>;
  changedLater: string[];
  lineage?: Pick<Report, 'ancestors' | 'rewritten'>;
  tips: Map<string, string | null>;
  fetched?: Fetched | undefined;
}

const NO_HISTORY: CheckoutState = {
  branch: null,
  head: null,
  shallow: false,
  unpushed: null,
  newer_head: null,
  error: null,
  commits: new Map(),
  window: new Map(),
  changedLater: [],
  tips: new Map(),
};
const DIRTY_PATHS_LISTED = 10;

/** One look at every checkout for a task's commits. Content costs more, and is read only for the units asked for. */
export class Survey {
  private constructor(
    private readonly at: string,
    private readonly knowledge: Knowledge,
    private readonly sites: Sites,
    private readonly request: SurveyRequest,
    private readonly states: ReadonlyMap<string, CheckoutState>,
  ) {}

  static async take(knowledge: Knowledge, sites: Sites, request: SurveyRequest): Promise<Survey> {
    const at = new Date().toISOString();
    const read = async (checkout: SiteCheckout): Promise<[string, CheckoutState]> => [
      checkout.top,
      await readState(knowledge, sites, checkout, request).catch((error: unknown) => ({
        ...NO_HISTORY,
        error: checkoutFailure(error),
      })),
    ];
    const states = await pMap(checkoutsOf(sites.all()), read, { concurrency: GIT_PROCESSES });
    return new Survey(at, knowledge, sites, request, new Map(states));
  }

  /** The units in which the task has commits, or may have. */
  get found(): string[] {
    return this.knowledge.graph.names.filter((name) => {
      const { commits, window, error } = this.stateOf(name);
      return error !== null || Boolean(commits.get(name)?.length || window.get(name)?.length);
    });
  }

  /** What the given units look like, from their content. */
  sightings(units: ReadonlyMap<string, UnitContent>): Omit<Sighting, 'verifying'>[] {
    return [...units]
      .filter(([, { fingerprint }]) => fingerprint !== ABSENT)
      .map(([name, content]) => ({
        report: this.reportOf(name, content),
        stored_tip: this.stateOf(name).tips.get(this.request.stored.get(name)?.branch ?? '') ?? null,
      }));
  }

  /** The task's reports as they will stand once the sightings are taken in. */
  combine(sightings: readonly Sighting[]): Map<string, Report> {
    const { stored } = this.request;
    return new Map([
      ...stored,
      ...sightings.map((each) => [each.report.repo, combineReports(stored.get(each.report.repo), each)] as const),
    ]);
  }

  private stateOf(name: string): CheckoutState {
    return this.states.get(this.sites.of(name).checkout?.top ?? '') ?? NO_HISTORY;
  }

  private reportOf(repo: string, content: UnitContent): Report {
    const state = content.fingerprint === OUTSIDE_GIT ? NO_HISTORY : this.stateOf(repo);
    const [commits, window] = [state.commits.get(repo) ?? [], state.window.get(repo) ?? []];
    const error = content.error ?? state.error;
    const { fetched } = state;
    const cap = LIMITS.commitsPerRepository;
    return {
      repo,
      at: this.at,
      machine: hostname(),
      fingerprint: error ? UNKNOWN : content.fingerprint,
      error,
      worktree: worktreeOf(this.sites.of(repo)),
      branch: state.branch,
      head: state.head,
      shallow: state.shallow,
      commits: commits.slice(0, cap),
      since: this.request.since,
      window: window.slice(0, cap),
      capped: (commits.length || window.length) > cap,
      changed_beside: commits.length > 0 ? state.changedLater : [],
      ...(fetched || commits.length + window.length > 0 ? state.lineage : {}),
      dirty: content.dirty.length,
      dirty_paths: content.dirty.slice(0, DIRTY_PATHS_LISTED),
      unpushed: state.unpushed,
      // That the rest of the team moved on in a repository which the task left alone is no news about the task.
      newer_head: commits.length > 0 ? state.newer_head : null,
      moved_to: null,
      ...(fetched && { fetched: { head: fetched.head, at: fetched.at, finished: fetched.finished } }),
    };
  }
}

async function readState(
  knowledge: Knowledge,
  sites: Sites,
  checkout: SiteCheckout,
  request: SurveyRequest,
): Promise<CheckoutState> {
  const history = new History(checkout, knowledge.env.vars);
  const [head, branch] = await Promise.all([history.resolve('HEAD'), history.branch()]);
  if (!head) return { ...NO_HISTORY, branch };
  const ownership = new Ownership(knowledge, sites, checkout);
  const mark = readFetched(checkout);
  const fetched = mark?.task === request.task && mark.head === head ? mark : undefined;
  const [naming, since, tracking] = await Promise.all([
    commitsOfTask(history, request, fetched?.base),
    request.since ? history.since(request.since, request.trailer) : [],
    branch ? history.tracking(branch) : null,
  ]);
  const first = ownership.units.length > 1 ? naming.at(-1) : undefined;
  const later = attribute(first ? await history.after(first.sha) : [], ownership);
  const hasWork = fetched !== undefined || naming.length + since.length > 0;
  const [ancestors, rewritten] = await Promise.all([
    hasWork ? history.ancestors() : [],
    hasWork && !fetched && branch && tracking?.ahead !== 0 ? history.formerHeads(branch) : [],
  ]);
  const tips = new Map<string, string | null>();
  for (const left of new Set(ownership.units.map(({ name }) => request.stored.get(name)?.branch))) {
    if (left && left !== branch) tips.set(left, await history.resolve(`refs/heads/${left}`));
  }
  return {
    branch,
    head,
    // What stays shallow after a pipeline's fetch is a trial merge that is no longer checked out.
    shallow: history.shallow && !fetched,
    unpushed: fetched ? 0 : (tracking?.ahead ?? null),
    // After an amend the upstream branch differs too, but it is the older of the two.
    newer_head: fetched ? fetched.tip : tracking && tracking.behind > 0 && tracking.ahead === 0 ? tracking.tip : null,
    error: null,
    commits: attribute(naming, ownership),
    window: attribute(since, ownership),
    changedLater: [...later].flatMap(([unit, commits]) => (commits.length > 0 ? [unit] : [])),
    lineage: { ancestors, rewritten },
    tips,
    fetched,
  };
}

/** All that a pull request would merge is the task's, so that no commit of it goes unverified for want of the id. */
async function commitsOfTask(
  history: History,
  { task, trailer }: SurveyRequest,
  base: string | null | undefined,
): Promise<LoggedCommit[]> {
  const [naming, proposed] = await Promise.all([
    history.naming(task, trailer),
    base ? history.proposed(base, trailer) : [],
  ]);
  const [named, listed] = [new Set(naming.map(({ sha }) => sha)), new Set(proposed.map(({ sha }) => sha))];
  return [
    ...proposed.map((commit) => (named.has(commit.sha) ? commit : { ...commit, by_pull: true })),
    ...naming.filter(({ sha }) => !listed.has(sha)),
  ];
}
