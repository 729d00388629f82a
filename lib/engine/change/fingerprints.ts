import path from 'node:path';
import pMap from 'p-map';
import { globSync } from 'tinyglobby';
import type { Knowledge } from '@/lib/engine/knowledge';
import {
  checkoutsOf,
  type UnitCheckout,
  type UnitLocation,
  type UnitLocator,
} from '@/lib/engine/workspace/unit-locator';
import { blobIdOf, exists, isFile, isInside, realPath } from '@/lib/system/files';
import { checkoutFailure, GIT_PROCESSES, git } from '@/lib/system/git';
import { digest } from '@/lib/system/names';
import { type Content, contentOf, readContent, readFolder, SYMLINK } from './content';
import { filtersByUnit } from './gate-inputs';
import { Ownership, seenFrom, withinUnit } from './ownership';
import { ABSENT, type Fingerprints, UNKNOWN } from './report';

export interface UnitContent extends Fingerprints {
  /** Why it is unknown. */
  error: string | null;
  /** Its own files, then those that no unit of its checkout owns. Paths start at the checkout's top. */
  files: readonly ReadonlyMap<string, string>[];
  /** Paths from the unit's folder. */
  dirty: string[];
  unfetched: string[];
  untracked: string[];
  /** Of its own files. */
  sparse: string[];
  /** The units that its links lead into. */
  links: string[];
  isInGit: boolean;
  /** Whether the "!" globs behind one of its parts take a file out of the usual inputs. */
  isLeftOut?(part: string, file: string): boolean;
}

export const noContent = (fingerprint: string, error: string | null = null): UnitContent => ({
  ...{ fingerprint, parts: {}, error, files: [], dirty: [], unfetched: [], untracked: [], sparse: [], links: [] },
  isInGit: true,
});

/** Fingerprints the given units as they are on disk, with one reading of each checkout. */
export async function readUnits(
  knowledge: Knowledge,
  locator: UnitLocator,
  names: readonly string[],
): Promise<Map<string, UnitContent>> {
  const wanted = names.map((name) => locator.of(name));
  const read = async (checkout: UnitCheckout): Promise<[string, UnitContent][]> => {
    const inside = wanted.filter((location) => location.checkout?.top === checkout.top);
    return [...(await readWorkingCopy(knowledge, locator, checkout, inside)).units];
  };
  const units = new Map((await pMap(checkoutsOf(wanted), read, { concurrency: GIT_PROCESSES })).flat());
  for (const location of wanted.filter(({ checkout }) => !checkout))
    units.set(location.name, await readOutsideGit(knowledge, locator, location));
  return units;
}

/** `content` is null when git cannot read the checkout. */
export async function readWorkingCopy(
  knowledge: Knowledge,
  locator: UnitLocator,
  checkout: UnitCheckout,
  wanted: readonly UnitLocation[],
): Promise<{ content: Content | null; units: Map<string, UnitContent> }> {
  const { vars } = knowledge.env;
  const ownership = new Ownership(knowledge, locator, checkout);
  try {
    const content = await readContent(checkout, vars, ownership);
    const units = fingerprintsOf(knowledge, locator, ownership, content, wanted);
    for (const location of wanted.filter(({ prefix }) => prefix !== '')) {
      const { files: [own] = [], dirty = [] } = units.get(location.name) ?? {};
      // An entry at the unit's own path is a submodule that was not fetched.
      if (!location.present && (own?.has(location.prefix) || (own?.size ?? 0) + dirty.length === 0))
        units.set(location.name, noContent(ABSENT));
      // A folder that the surrounding checkout ignores would have one fingerprint for ever.
      else if (
        !own?.size &&
        (await git(['check-ignore', '--', `./${location.prefix}`], { cwd: checkout.top, vars, answers: [1] }))
      )
        units.set(location.name, await readOutsideGit(knowledge, locator, location));
    }
    return { content, units };
  } catch (error) {
    const message = checkoutFailure(error);
    return { content: null, units: new Map(wanted.map(({ name }) => [name, noContent(UNKNOWN, message)])) };
  }
}

export async function readOutsideGit(
  knowledge: Knowledge,
  locator: UnitLocator,
  location: UnitLocation,
): Promise<UnitContent> {
  if (!location.present || location.dir === null) return noContent(ABSENT);
  const { dir } = location;
  const checkout = { top: dir, registeredTop: dir, gitDir: dir, commonDir: dir, mainTop: null };
  const alone = { ...location, checkout, prefix: '' };
  const ownership = new Ownership(knowledge, locator, checkout, [alone]);
  try {
    const content = await readFolder(dir, knowledge.env.vars, ownership);
    const unit = fingerprintsOf(knowledge, locator, ownership, content, [alone]).get(location.name);
    return { ...(unit ?? noContent(UNKNOWN)), isInGit: false };
  } catch (error) {
    return noContent(UNKNOWN, checkoutFailure(error));
  }
}

/** Scripts that no unit holds, by path from the root. */
export function digestsOfScripts({ root }: UnitLocator, scripts: readonly string[]): Record<string, string> {
  const digestOf = (file: string): string => (isInside(root, file) && isFile(file) ? blobIdOf(file) : ABSENT);
  return Object.fromEntries(scripts.map((file) => [file, digestOf(path.resolve(root, file))]));
}

/** The fingerprints of some units in one version of their checkout's files: on disk, on the base, or after a merge. */
export function fingerprintsOf(
  knowledge: Knowledge,
  locator: UnitLocator,
  ownership: Ownership,
  content: Content,
  wanted: readonly UnitLocation[],
): Map<string, UnitContent> {
  const divided = contentByOwner(content, ownership);
  const shared = divided.get(null) ?? emptyContent();
  const top = wanted[0]?.checkout?.top ?? '';
  const linksOf = ({ files }: Content): ReturnType<typeof followLinks> => followLinks(locator, top, files);
  const digestOfAll = ({ files }: Content): string =>
    digestOf(ownership.hasIgnoredInputs ? [...files].filter(([file]) => !ownership.isIgnored(file)) : files);
  const [sharedDigest, sharedLinks] = [digestOfAll(shared), linksOf(shared)];
  const filters = knowledge.part(filtersByUnit);
  const sharedParts = new Map<string, string>();
  return new Map(
    wanted.map((location): [string, UnitContent] => {
      const own = divided.get(location.name) ?? emptyContent();
      const links = linksOf(own);
      const whole = digest(digestOfAll(own) + sharedDigest + links.outside + sharedLinks.outside);
      const parts = [...(filters.get(location.name) ?? [])].map(([key, filter]) => {
        const readIn = ({ files }: Content): [string, string][] =>
          [...files].filter(([file]) => ownership.isReadBy(filter, location, file));
        if (filter.isUsual) {
          const ofShared = sharedParts.get(key) ?? digestOf(readIn(shared));
          sharedParts.set(key, ofShared);
          return [key, digest(digestOf(readIn(own)) + ofShared + links.outside + sharedLinks.outside)];
        }
        const read = [...readIn(own), ...readIn(shared)];
        const declared = read.filter(([file]) => filter.declares(seenFrom(location, file)));
        // A link leads beyond the globs, and a glob with a slip in it must not keep a result current for ever.
        const isNarrow = declared.length > 0 && !read.some(([, id]) => id.startsWith(SYMLINK));
        const scripts = read.filter(([file]) => filter.isRun(seenFrom(location, file)));
        return [key, isNarrow ? digestOf([...declared, ...scripts]) : whole];
      });
      const within = (key: 'dirty' | 'unfetched' | 'untracked'): string[] =>
        [...own[key], ...shared[key]].map((file) => withinUnit(location, file));
      return [
        location.name,
        {
          fingerprint: whole,
          parts: Object.fromEntries(parts),
          ...{ error: null, files: [own.files, shared.files], dirty: within('dirty'), unfetched: within('unfetched') },
          ...{ untracked: within('untracked'), sparse: own.sparse.map((file) => withinUnit(location, file)) },
          links: [...new Set([...links.units, ...sharedLinks.units])].filter((name) => name !== location.name),
          isInGit: true,
          isLeftOut(part, file) {
            const filter = filters.get(location.name)?.get(part);
            return filter?.isUsual === true && !ownership.isReadBy(filter, location, file);
          },
        },
      ];
    }),
  );
}

const emptyContent = (): Content => contentOf(new Map());
const digestOf = (files: Iterable<[string, string]>): string =>
  digest(
    [...files]
      .map(([file, id]) => `${file}\0${id}`)
      .sort()
      .join('\0'),
  );

/** Each unit's part of a checkout; under null, the files that no unit owns. */
function contentByOwner({ files, ...lists }: Content, ownership: Ownership): Map<string | null, Content> {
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
  for (const list of ['dirty', 'unfetched', 'untracked', 'sparse'] as const) {
    for (const file of lists[list]) for (const part of partsOf(file)) part[list].push(file);
  }
  return parts;
}

/** The paths in which two readings of a unit differ, from the unit's folder. None while the given part is the same. */
export function changedPaths(location: UnitLocation, before: UnitContent, after: UnitContent, part = ''): string[] {
  if ((before.parts[part] ?? before.fingerprint) === (after.parts[part] ?? after.fingerprint)) return [];
  const paths = before.files.flatMap((then, index) => {
    const now = after.files[index];
    const differs = (file: string): boolean => then.get(file) !== now?.get(file) && !after.isLeftOut?.(part, file);
    return [...new Set([...then.keys(), ...(now?.keys() ?? [])])].filter(differs);
  });
  if (paths.length === 0 || after.files.length === 0) return ['.'];
  return before.isInGit ? paths.map((file) => withinUnit(location, file)) : paths;
}

/**
 * Where the links among some files lead: the units, and a digest of what lies in the workspace and in no unit.
 * What lies beyond the workspace belongs to the machine, like a compiler.
 */
function followLinks(
  locator: UnitLocator,
  top: string,
  files: ReadonlyMap<string, string>,
): { units: string[]; outside: string } {
  const [units, outside]: [string[], string[]] = [[], []];
  for (const [file, id] of files) {
    const link = id.startsWith(SYMLINK) ? path.join(top, file) : null;
    if (!link || !exists(link)) continue;
    const target = realPath(link);
    const holder = locator.holding(target);
    const within = locator.all().filter(({ dir }) => dir !== null && isInside(target, dir));
    units.push(...(holder ? [holder] : []), ...within.map(({ name }) => name));
    if (holder || within.length > 0 || isInside(top, target) || !isInside(locator.root, target)) continue;
    const held = isFile(target)
      ? ['']
      : globSync('**', { cwd: target, dot: true, ignore: ['**/{.git,node_modules}/**'] });
    outside.push(...held.map((name) => `${file}/${name} ${blobIdOf(path.join(target, name))}`));
  }
  return { units, outside: outside.length > 0 ? digest(outside.sort().join('\n')) : '' };
}
