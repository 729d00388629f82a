import { describeRemote } from '@/lib/engine/workspace/descriptor-values';

/** How a forge spells the addresses of a file and of a comparison. A host that is not known is taken for GitHub's kind. */
const FORGES = [
  { host: /gitlab/, file: '-/blob', compare: (from: string, to: string) => `-/compare/${from}...${to}` },
  {
    host: /gitea|forgejo|^codeberg\./,
    file: 'src/commit',
    compare: (from: string, to: string) => `compare/${from}...${to}`,
  },
  { host: /^bitbucket\.org$/, file: 'src', compare: (from: string, to: string) => `branches/compare/${to}%0D${from}` },
] as const;
const GITHUB = { file: 'blob', compare: (from: string, to: string) => `compare/${from}...${to}` };

const forgeOf = (web: string): typeof GITHUB => FORGES.find(({ host }) => host.test(new URL(web).hostname)) ?? GITHUB;

/** A repository's page, from the address of its remote. Null for a folder. */
export function webAddress(url: string): string | null {
  const { remote = '', remote_id } = describeRemote(url);
  const [, origin] = /^(https?:\/\/[^/]+)\//i.exec(remote) ?? [];
  const [, host] = /^(?:[a-z+]+:\/\/)?(?:git@)?(?:ssh\.)?([\w-]+(?:\.[\w-]+)+)[:/]/i.exec(remote) ?? [];
  const web = `${origin ?? `https://${host}`}/${remote_id}`;
  return (origin || host) && remote_id && URL.canParse(web) ? new URL(web).href : null;
}

export const forgeFileUrl = (web: string, commit: string, file: string): string =>
  `${web}/${forgeOf(web).file}/${commit}/${file.split('/').map(encodeURIComponent).join('/')}`;

export const forgeCompareUrl = (web: string, from: string, to: string): string =>
  `${web}/${forgeOf(web).compare(from, to)}`;

export const forgeLineUrl = (fileUrl: string, line: number): string =>
  `${fileUrl}#${fileUrl.startsWith('https://bitbucket.org/') ? 'lines-' : 'L'}${line}`;
