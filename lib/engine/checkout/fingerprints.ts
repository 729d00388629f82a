import pMap from 'p-map';
import type { Knowledge } from '@/lib/engine/knowledge';
import { explainSystemError, isDeckError } from '@/lib/system/errors';
import { git } from '@/lib/system/git';
import { digest } from '@/lib/system/names';
import { type Content, readContent } from './content';
import { Ownership, withinUnit } from './ownership';
import { checkoutsOf, type Site, type SiteCheckout, type Sites } from './sites';

/** Stand in for a fingerprint where there is no content to take one of. */
export const ABSENT = 'absent';
export const OUTSIDE_GIT = 'outside-git';
export const UNKNOWN = 'unknown';

export const GIT_PROCESSES = 6;

export interface UnitContent {
  fingerprint: string;
  /** Why it is unknown. */
  error: string | null;
  /** Its own files, then those that no unit of its checkout owns. Paths start at the checkout's top. */
  files: readonly ReadonlyMap<string, string>[];
  /** Paths from the unit's folder. */
  dirty: string[];
}

const without = (fingerprint: string, error: string | null = null): UnitContent => ({
  fingerprint,
  error,
  files: [],
  dirty: [],
});

/** Fingerprints the given units, with one reading of each checkout. */
export async function readUnits(
  knowledge: Knowledge,
  sites: Sites,
  names: readonly string[],
): Promise<Map<string, UnitContent>> {
  const wanted = names.map((name) => sites.of(name));
  const readings = await pMap(
    checkoutsOf(wanted),
    (checkout) =>
      readCheckout(
        knowledge,
        sites,
        checkout,
        wanted.filter((site) => site.checkout?.top === checkout.top),
      ),
    { concurrency: GIT_PROCESSES },
  );
  const read = new Map(readings.flat());
  return new Map(wanted.map(({ name, present }) => [name, read.get(name) ?? without(present ? OUTSIDE_GIT : ABSENT)]));
}

/** The message of a failure of git or the disk. Anything else is a bug, and is thrown on. */
export function checkoutFailure(thrown: unknown): string {
  const error = explainSystemError(thrown);
  if (isDeckError(error) && error.code === 'unavailable') return error.message;
  throw error;
}

async function readCheckout(
  knowledge: Knowledge,
  sites: Sites,
  checkout: SiteCheckout,
  wanted: Site[],
): Promise<[string, UnitContent][]> {
  const { vars } = knowledge.env;
  const ownership = new Ownership(knowledge, sites, checkout);
  try {
    const parts = divide(await readContent(checkout, vars, ownership), ownership);
    const shared = parts.get(null) ?? emptyContent();
    const sharedDigest = digestOf(shared);
    const readUnit = async (site: Site): Promise<[string, UnitContent]> => {
      const own = parts.get(site.name) ?? emptyContent();
      // An entry at the unit's own path is a submodule that was not fetched.
      const isUncloned = own.files.has(site.prefix) || own.files.size + own.dirty.length === 0;
      if (!site.present && isUncloned) return [site.name, without(ABSENT)];
      // A folder that the surrounding checkout ignores would have one fingerprint for ever.
      const isIgnored =
        own.files.size === 0 &&
        site.prefix !== '' &&
        (await git(['check-ignore', '--', `./${site.prefix}`], { cwd: checkout.top, vars, answers: [1] })) !== '';
      if (isIgnored) return [site.name, without(OUTSIDE_GIT)];
      const dirty = [...own.dirty, ...shared.dirty].map((file) => withinUnit(site, file));
      return [
        site.name,
        { fingerprint: digest(digestOf(own) + sharedDigest), error: null, files: [own.files, shared.files], dirty },
      ];
    };
    return await pMap(wanted, readUnit, { concurrency: GIT_PROCESSES });
  } catch (error) {
    const message = checkoutFailure(error);
    return wanted.map(({ name }) => [name, without(UNKNOWN, message)]);
  }
}

const emptyContent = (): Content => ({ files: new Map(), dirty: [] });
const digestOf = ({ files }: Content): string =>
  digest(
    [...files]
      .map(([file, id]) => `${file}\0${id}`)
      .sort()
      .join('\0'),
  );

/** Each unit's part of a checkout; under null, the files that no unit owns. */
function divide({ files, dirty }: Content, ownership: Ownership): Map<string | null, Content> {
  const parts = new Map<string | null, Content>();
  const partsOf = (file: string): Content[] => {
    const owners = ownership.ownersOf(file).map(({ name }) => name);
    return (owners.length > 0 ? owners : [null]).map((owner) => {
      const part = parts.get(owner) ?? emptyContent();
      parts.set(owner, part);
      return part;
    });
  };
  for (const [file, id] of files) for (const part of partsOf(file)) part.files.set(file, id);
  for (const file of dirty) for (const part of partsOf(file)) part.dirty.push(file);
  return parts;
}

/** The paths in which two readings of a unit differ, from the unit's folder. */
export function changedPaths(site: Site, before: UnitContent, after: UnitContent): string[] {
  if (before.fingerprint === after.fingerprint) return [];
  if (before.files.length === 0 || after.files.length === 0) return ['.'];
  return before.files.flatMap((then, index) => {
    const now = after.files[index];
    const differs = (file: string): boolean => then.get(file) !== now?.get(file);
    return [...new Set([...then.keys(), ...(now?.keys() ?? [])])].filter(differs).map((file) => withinUnit(site, file));
  });
}
