import pMap from 'p-map';
import type { Knowledge } from '@/lib/engine/knowledge';
import { checkoutsOf, type Site, type SiteCheckout, type Sites } from '@/lib/engine/workspace/sites';
import { checkoutFailure, GIT_PROCESSES, git } from '@/lib/system/git';
import { digest } from '@/lib/system/names';
import { type Content, contentOf, readContent, readFolder } from './content';
import { filtersByUnit } from './gate-inputs';
import { followLinks, SYMLINK } from './links';
import { Ownership, withinUnit } from './ownership';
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
}

export const without = (fingerprint: string, error: string | null = null): UnitContent => ({
  ...{ fingerprint, parts: {}, error, files: [], dirty: [], unfetched: [], untracked: [], sparse: [], links: [] },
  isInGit: true,
});

/** Fingerprints the given units as they are on disk, with one reading of each checkout. */
export async function readUnits(
  knowledge: Knowledge,
  sites: Sites,
  names: readonly string[],
): Promise<Map<string, UnitContent>> {
  const wanted = names.map((name) => sites.of(name));
  const read = async (checkout: SiteCheckout): Promise<[string, UnitContent][]> => {
    const inside = wanted.filter((site) => site.checkout?.top === checkout.top);
    return [...(await readWorkingCopy(knowledge, sites, checkout, inside)).units];
  };
  const units = new Map((await pMap(checkoutsOf(wanted), read, { concurrency: GIT_PROCESSES })).flat());
  for (const site of wanted.filter(({ checkout }) => !checkout))
    units.set(site.name, await readOutsideGit(knowledge, sites, site));
  return units;
}

/** `content` is null when git cannot read the checkout. */
export async function readWorkingCopy(
  knowledge: Knowledge,
  sites: Sites,
  checkout: SiteCheckout,
  wanted: readonly Site[],
): Promise<{ content: Content | null; units: Map<string, UnitContent> }> {
  const { vars } = knowledge.env;
  const ownership = new Ownership(knowledge, sites, checkout);
  try {
    const content = await readContent(checkout, vars, ownership);
    const units = fingerprintsOf(knowledge, sites, ownership, content, wanted);
    for (const site of wanted.filter(({ prefix }) => prefix !== '')) {
      const { files: [own] = [], dirty = [] } = units.get(site.name) ?? {};
      // An entry at the unit's own path is a submodule that was not fetched.
      if (!site.present && (own?.has(site.prefix) || (own?.size ?? 0) + dirty.length === 0))
        units.set(site.name, without(ABSENT));
      // A folder that the surrounding checkout ignores would have one fingerprint for ever.
      else if (
        !own?.size &&
        (await git(['check-ignore', '--', `./${site.prefix}`], { cwd: checkout.top, vars, answers: [1] }))
      )
        units.set(site.name, await readOutsideGit(knowledge, sites, site));
    }
    return { content, units };
  } catch (error) {
    const message = checkoutFailure(error);
    return { content: null, units: new Map(wanted.map(({ name }) => [name, without(UNKNOWN, message)])) };
  }
}

export async function readOutsideGit(knowledge: Knowledge, sites: Sites, site: Site): Promise<UnitContent> {
  if (!site.present || site.dir === null) return without(ABSENT);
  const { dir } = site;
  const checkout = { top: dir, registeredTop: dir, gitDir: dir, commonDir: dir, mainTop: null };
  const alone = { ...site, checkout, prefix: '' };
  const ownership = new Ownership(knowledge, sites, checkout, [alone]);
  try {
    const content = await readFolder(dir, knowledge.env.vars, ownership);
    const unit = fingerprintsOf(knowledge, sites, ownership, content, [alone]).get(site.name);
    return { ...(unit ?? without(UNKNOWN)), isInGit: false };
  } catch (error) {
    return without(UNKNOWN, checkoutFailure(error));
  }
}

/** The fingerprints of some units in one version of their checkout's files: on disk, on the base, or after a merge. */
export function fingerprintsOf(
  knowledge: Knowledge,
  sites: Sites,
  ownership: Ownership,
  content: Content,
  wanted: readonly Site[],
): Map<string, UnitContent> {
  const divided = divide(content, ownership);
  const shared = divided.get(null) ?? emptyContent();
  const top = wanted[0]?.checkout?.top ?? '';
  const linksOf = ({ files }: Content): ReturnType<typeof followLinks> => followLinks(sites, top, files);
  const digestOfAll = ({ files }: Content): string =>
    digestOf(ownership.hasIgnoredInputs ? [...files].filter(([file]) => !ownership.isIgnored(file)) : files);
  const [sharedDigest, sharedLinks] = [digestOfAll(shared), linksOf(shared)];
  const filters = knowledge.part(filtersByUnit);
  return new Map(
    wanted.map((site): [string, UnitContent] => {
      const own = divided.get(site.name) ?? emptyContent();
      const links = linksOf(own);
      const whole = digest(digestOfAll(own) + sharedDigest + links.outside + sharedLinks.outside);
      const parts = [...(filters.get(site.name) ?? [])].map(([key, { isDeclared, isRun }]) => {
        const files = [...own.files, ...shared.files];
        const declared = files.filter(([file]) => isDeclared(withinUnit(site, file)));
        const read = [...declared, ...files.filter(([file]) => isRun?.(withinUnit(site, file)))];
        // A link leads beyond the globs, and a glob with a slip in it must not keep a result current for ever.
        const isNarrow = declared.length > 0 && !read.some(([, id]) => id.startsWith(SYMLINK));
        return [key, isNarrow ? digestOf(read) : whole];
      });
      const within = (key: 'dirty' | 'unfetched' | 'untracked'): string[] =>
        [...own[key], ...shared[key]].map((file) => withinUnit(site, file));
      return [
        site.name,
        {
          fingerprint: whole,
          parts: Object.fromEntries(parts),
          ...{ error: null, files: [own.files, shared.files], dirty: within('dirty'), unfetched: within('unfetched') },
          ...{ untracked: within('untracked'), sparse: own.sparse.map((file) => withinUnit(site, file)) },
          links: [...new Set([...links.units, ...sharedLinks.units])].filter((name) => name !== site.name),
          isInGit: true,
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
function divide({ files, ...lists }: Content, ownership: Ownership): Map<string | null, Content> {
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

/** The paths in which two readings of a unit differ, from the unit's folder. */
export function changedPaths(site: Site, before: UnitContent, after: UnitContent): string[] {
  if (before.fingerprint === after.fingerprint) return [];
  const paths = before.files.flatMap((then, index) => {
    const now = after.files[index];
    const differs = (file: string): boolean => then.get(file) !== now?.get(file);
    return [...new Set([...then.keys(), ...(now?.keys() ?? [])])].filter(differs);
  });
  if (paths.length === 0 || after.files.length === 0) return ['.'];
  return before.isInGit ? paths.map((file) => withinUnit(site, file)) : paths;
}
