import { OUTSIDE_GIT, UNKNOWN } from '@/lib/engine/checkout/fingerprints';
import { type Commit, isInGit, type Report } from '@/lib/engine/checkout/report';
import { ASK } from '@/lib/engine/toggles/catalog';
import type { Toggles } from '@/lib/engine/toggles/resolve';
import { LIMITS } from '@/lib/system/limits';
import { unique } from '@/lib/system/words';
import type { Facts } from './facts';
import type { Bundle, RepoChange } from './schema';

/** The git trailer that names one change across its amended commits, if a pack declares one. */
export function deliveryTrailer(toggles: Toggles): string | null {
  const value = toggles.catalog.toggles.has('delivery_trailer') ? toggles.find('delivery_trailer', null)?.value : null;
  return value && value !== 'off' && value !== ASK && /^[\w-]+$/.test(value) ? value : null;
}

export function changeOf(facts: Facts): Bundle['change'] {
  const {
    knowledge: { graph, workspace },
    reach,
    reports,
    toggles,
  } = facts;
  const reached = new Set(reach.reached);
  const scope = workspace.activeScope;
  const repos = reach.reached.map(
    (name) => [name, repoChange(reports.get(name), reach.commitsIn(name), graph.isDownstream(name))] as const,
  );
  const links = [null, ...reach.touched].map((repo) => toggles.find('requirement_link', repo)?.value ?? null);
  return {
    named: reach.named,
    reached: reach.reached,
    touched: reach.touched,
    untouched: reach.reached.filter((name) => reach.commitsIn(name).length === 0),
    no_change: facts.board.unchanged.filter(({ repo }) => reached.has(repo) && reach.commitsIn(repo).length === 0),
    coupled: graph.coupledTo([...reach.named, ...reach.touched]).filter((name) => !reached.has(name)),
    outside_scope: scope ? reach.reached.filter((name) => !scope.repos.includes(name)) : [],
    basis: basisOf(facts),
    exact: reach.basis === 'exact' && commitsOf(facts).some(({ by_pull }) => !by_pull),
    requirement_link: links.slice(1).find((value) => value === 'required') ?? links.at(-1) ?? null,
    trailer: deliveryTrailer(toggles),
    repos: Object.fromEntries(repos),
  };
}

const commitsOf = ({ reach }: Facts): Commit[] => reach.touched.flatMap((name) => reach.commitsIn(name));

function basisOf(facts: Facts): string | null {
  const { reach, reports, task } = facts;
  const touched = reach.touched.flatMap((name) => reports.get(name) ?? []);
  if (touched.every(({ shallow }) => shallow)) return null;
  const cap = touched.some(({ capped }) => capped)
    ? `, the newest ${LIMITS.commitsPerRepository} in each repository`
    : '';
  if (commitsOf(facts).some(({ by_pull }) => by_pull)) return `the commits that are proposed for ${task}${cap}`;
  return `${reach.basis === 'exact' ? `commits that name ${task}` : `every commit since ${touched[0]?.since}`}${cap}`;
}

function repoChange(report: Report | undefined, commits: Commit[], downstream: boolean): RepoChange {
  const sum = (key: 'added' | 'removed'): number => commits.reduce((total, commit) => total + commit[key], 0);
  const change = {
    commits,
    deliveries: deliveriesOf(commits),
    files: unique(commits.flatMap(({ files }) => files)).sort(),
    added: sum('added'),
    removed: sum('removed'),
    downstream,
  };
  if (!report) return { ...change, git: false, state: 'unseen' };
  const seen = { ...change, reported: report.at, machine: report.machine };
  if (!isInGit(report)) {
    return {
      ...seen,
      git: report.fingerprint !== OUTSIDE_GIT,
      state: report.fingerprint === UNKNOWN ? 'unreadable' : 'outside_git',
    };
  }
  const { branch, head, dirty, dirty_paths, unpushed, worktree, shallow } = report;
  return {
    ...seen,
    git: true,
    state: shallow ? 'shallow' : 'read',
    branch,
    head,
    dirty,
    dirty_paths,
    unpushed,
    worktree,
  };
}

function deliveriesOf(commits: readonly Commit[]): RepoChange['deliveries'] {
  const deliveries = new Map<string, RepoChange['deliveries'][number]>();
  for (const commit of commits) {
    const id = commit.change ?? commit.short;
    const delivery = deliveries.get(id) ?? { id, named: commit.change !== null, subject: commit.subject, commits: [] };
    deliveries.set(id, { ...delivery, commits: [...delivery.commits, commit] });
  }
  return [...deliveries.values()];
}
