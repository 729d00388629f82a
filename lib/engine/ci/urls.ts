import path from 'node:path';
import { withoutCredentials } from '@/lib/engine/packs/vendor/address';
import { writtenUrl } from '@/lib/engine/workspace/urls';
import type { Workspace } from '@/lib/engine/workspace/workspace';
import { isInside } from '@/lib/system/files';
import type { Problem } from '@/lib/system/problems';

/** One git repository of the descriptor, and the units in it. */
export interface Origin {
  url: string;
  /** Its folder, from the root. */
  path: string;
  units: string[];
  /** Why it cannot be fetched. */
  problem: Problem | null;
}

const FORMS = /^(?:(?:https?|ssh|git|file):\/\/[^-]|\/|(?:\w[\w.-]*@)?\w[\w.-]+:(?!:|\/\/).)/i;

/** It never quotes the address, which may hold a secret. */
export function urlProblem(url: string, what: string): Problem | null {
  if (withoutCredentials(url) !== url) {
    const next = 'Take them out, and replace them if they were ever committed. Give the job a token in its place.';
    return { message: `${what} holds credentials.`, next };
  }
  if (FORMS.test(url) && !/\p{Cc}/u.test(url)) return null;
  return { message: `${what} is not a git address.`, next: 'Write it as https://HOST/PATH.git or git@HOST:PATH.git.' };
}

/** Units that give one `url` share a clone, and so does a unit with none that lies in another's folder. */
export function originsOf(workspace: Workspace): Origin[] {
  const placed = [...workspace.repos.values()].flatMap(({ name, dir }) =>
    dir ? [{ name, path: path.relative(workspace.root, dir) || '.', written: writtenUrl(workspace, name) }] : [],
  );
  const origins = new Map<string, Origin>();
  for (const { name, written } of placed) {
    if (!written || origins.has(written.url)) continue;
    const { url, source } = written;
    const sharing = placed.filter((unit) => unit.written?.url === url);
    const top = topOf(
      url,
      sharing.map((unit) => unit.path),
    );
    const outside = { message: `The path of ${name} leads out of the root.`, next: 'Give it a path below the root.' };
    const problem = urlProblem(url, `The url of ${name}`) ?? (top.split(path.sep)[0] === '..' ? outside : null);
    origins.set(url, {
      url,
      path: top,
      units: sharing.map((unit) => unit.name),
      problem: problem && { ...problem, source },
    });
  }
  const deepestFirst = [...origins.values()].sort((a, b) => b.path.length - a.path.length);
  for (const unit of placed.filter(({ written }) => !written))
    deepestFirst.find((origin) => isInside(origin.path, unit.path))?.units.push(unit.name);
  return [...origins.values()];
}

/** One unit is the whole repository. Several lie in the folder that is named like it, else in the first that they share. */
function topOf(url: string, paths: readonly string[]): string {
  const [first = '.'] = paths;
  const whole = paths.find((top) => paths.every((each) => isInside(top, each)));
  if (whole) return whole;
  const folders = first.split(path.sep).map((_, index, parts) => path.join(...parts.slice(0, index + 1)));
  const shared = folders.filter((top) => paths.every((each) => isInside(top, each)));
  return shared.find((top) => path.basename(top) === path.basename(url, '.git')) ?? shared[0] ?? '.';
}
