import path from 'node:path';
import { DeckError, isDeckError } from '@/lib/system/errors';
import { isFile } from '@/lib/system/files';
import { git, splitRecords } from '@/lib/system/git';
import type { Search } from './unit';

/** Empty where the file is absent. */
export async function readGitConfig(file: string, { root, vars }: Search): Promise<Map<string, string>> {
  if (!isFile(file)) return new Map();
  const output = await git(['config', '--file', file, '-z', '--list'], { cwd: root, vars }).catch((error: unknown) => {
    const line = isDeckError(error) ? /bad config line (\d+)/.exec(error.message)?.[1] : undefined;
    if (!line) throw error;
    const next = 'Write it as a [section] or as "key = value".';
    throw new DeckError('invalid_file', 'git cannot read this line.', next, { file, line: Number(line) });
  });
  return new Map(splitRecords(output).map((record) => record.split('\n', 2) as [string, string]));
}

/** The address of `origin`, or of the only remote. Empty where there is none. */
export async function originOf(gitDir: string | undefined, search: Search): Promise<string> {
  const config = gitDir ? await readGitConfig(path.join(gitDir, 'config'), search) : new Map<string, string>();
  const urls = [...config].filter(([key]) => /^remote\..+\.url$/.test(key)).map(([, url]) => url);
  return config.get('remote.origin.url') ?? (urls.length === 1 ? urls[0] : undefined) ?? '';
}

/** `https://host` or `git@host:`; nothing of a folder. */
const hostOf = (address: string): string => /^(?:[^/]*:\/\/[^/]*|[^/:]*:)/.exec(address)?.[0] ?? '';

/** Follows a path from an address, as from a folder. */
function follow(address: string, given: string): string {
  const host = hostOf(address);
  const rest = address.slice(host.length);
  const place = path.posix.resolve('/', rest, given);
  return host + (host.endsWith(':') && !rest.startsWith('/') ? place.slice(1) : place);
}

/** git reads a relative one from inside the superproject's address. */
export const submoduleUrl = (url: string, superproject: string): string =>
  superproject && /^\.\.?\//.test(url) ? follow(superproject, url) : url;

/** `repo` reads a relative `fetch` from beside the manifests' address. */
export function projectUrl(fetch: string, name: string, manifests: string): string {
  const base = hostOf(fetch) ? fetch : follow(follow(manifests, '..'), fetch);
  return `${base.replace(/(?<!\/)\/*$/, base.endsWith(':') ? '' : '/')}${name}.git`;
}
