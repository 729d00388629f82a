import type { GitHubHost } from '@/lib/engine/change/hosts';
import { isSameRepository } from '@/lib/engine/change/pull';
import type { Knowledge } from '@/lib/engine/knowledge';
import type { Remote, UnitRemotes } from '@/lib/engine/pulls/remotes';
import type { Problem } from '@/lib/system/problems';
import { problemOf } from '@/lib/system/problems';
import type { GitHubPulls, Repository } from './pulls';

export type Connect = (host: GitHubHost) => Promise<GitHubPulls>;

/** One connection to each host, for one piece of work. Octokit loads only when a host is asked. */
export function connections({ env }: Knowledge): Connect {
  const open = new Map<string, Promise<GitHubPulls>>();
  return (host) => {
    const github = open.get(host.name) ?? import('./pulls').then(({ GitHubPulls }) => new GitHubPulls(host, env));
    open.set(host.name, github);
    return github;
  };
}

/** A person's fork contributes to its parent. A team's fork is its own home, unless the descriptor names the parent. */
export function targetOf({ full_name, parent, owner }: Repository, { declared }: UnitRemotes): string {
  return parent && (owner.type === 'User' || isSameRepository(declared, parent.full_name))
    ? parent.full_name
    : full_name;
}

/** Why a repository's pull requests or checks cannot be read, or null. It keeps nothing. */
export async function remoteProblem(connect: Connect, { host, repository }: Remote): Promise<Problem | null> {
  try {
    const github = await connect(host);
    await github.list(repository, 'open', new Date().toISOString());
    const { default_branch } = await github.repository(repository);
    const { checks_problem: problem } = await github.checks.of(repository, encodeURIComponent(default_branch));
    return problem ? { ...problem, message: `The checks of ${repository} cannot be read. ${problem.message}` } : null;
  } catch (error) {
    return problemOf(error);
  }
}
