import { allSources } from '@/lib/engine/board/sources';
import type { Knowledge } from '@/lib/engine/knowledge';
import type { ConfigOf } from '@/lib/engine/workspace/tracker-config';
import { isSameRepository } from './pull';

const PUBLIC_HOST = 'github.com';
const PUBLIC_API = 'https://api.github.com';

export interface GitHubHost {
  /** As remotes name it. */
  name: string;
  api: string;
  tokenCommand?: string | undefined;
  timeoutSeconds?: number | undefined;
  /** False for github.com where nothing in the descriptor names it. */
  declared: boolean;
  /** The token in the environment is another host's. */
  withoutVariables?: boolean;
}

export function githubSources(knowledge: Knowledge): ConfigOf<'github'>[] {
  return knowledge
    .part(allSources)
    .flatMap((source) => (source.reader === 'tracker' && source.config.type === 'github' ? [source.config] : []));
}

/** The only hosts that are asked about pull requests. The first of a name counts. Use as `knowledge.part(githubHosts)`. */
export function githubHosts(knowledge: Knowledge): GitHubHost[] {
  const own = knowledge.workspace.declared.github;
  const sources = githubSources(knowledge).map((config) => ({ ...config, api: config.api ?? config.url, host: null }));
  const declared = [...(own ? [own] : []), ...sources].map(({ api: given, host, token_command, timeout }) => {
    const api = given ?? hostedApi(host ?? PUBLIC_HOST) ?? `https://${host}/api/v3`;
    const name = hostName(host ?? new URL(api).hostname);
    return { name, api, tokenCommand: token_command, timeoutSeconds: timeout, declared: true };
  });
  // A "github:" key that only sets the base still uses the token command of that host's board.
  const hosts = declared.map((host) => ({
    ...host,
    tokenCommand:
      host.tokenCommand ?? declared.find((each) => each.api === host.api && each.tokenCommand)?.tokenCommand,
  }));
  const withoutVariables = hosts.some(({ tokenCommand }) => !tokenCommand);
  return [...hosts, { name: PUBLIC_HOST, api: PUBLIC_API, declared: false, withoutVariables }];
}

/** GitHub's own hosts answer under several names. */
export const hostName = (host: string): string =>
  host.toLowerCase().replace(/^(?:api|ssh|www)\.(?=github\.com$|[\w-]+\.ghe\.com$)/, '');

/** Where GitHub itself runs a host, its API has a host of its own. Null for an Enterprise Server. */
export function hostedApi(host: string): string | null {
  const name = hostName(host);
  return name === PUBLIC_HOST || /^[\w-]+\.ghe\.com$/.test(name) ? `https://api.${name}` : null;
}

/** The branch that new pull requests target, where the descriptor names one. */
export function declaredBase(knowledge: Knowledge, repository: string): string | undefined {
  const source = githubSources(knowledge).find(({ repo, base }) => base && isSameRepository(repo, repository));
  return source?.base ?? knowledge.workspace.declared.github?.base;
}
