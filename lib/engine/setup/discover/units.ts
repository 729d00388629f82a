import path from 'node:path';
import { NO_NOTES, readBoard } from '@/lib/engine/board/board';
import { allSources } from '@/lib/engine/board/sources';
import { isWithin } from '@/lib/engine/ecosystems/dependencies';
import type { Package } from '@/lib/engine/ecosystems/protocol';
import type { Knowledge } from '@/lib/engine/knowledge';
import { readDocuments } from '@/lib/engine/packs/documents';
import { covers, gatesOfPack } from '@/lib/engine/packs/gates';
import { readPacks } from '@/lib/engine/packs/load';
import {
  IMPORTED_KEYS,
  importedKeysOf,
  matchUnits,
  type RegistryEntry,
  registryEdits,
} from '@/lib/engine/setup/descriptor-draft';
import { discoverLayouts } from '@/lib/engine/setup/layouts/discover';
import type { FoundUnit } from '@/lib/engine/setup/layouts/unit';
import { workspaceLayer } from '@/lib/engine/toggles/choices';
import { TEAM, Toggles } from '@/lib/engine/toggles/resolve';
import { findCheckout } from '@/lib/engine/workspace/find-checkout';
import type { Workspace } from '@/lib/engine/workspace/workspace';
import { isDeckError } from '@/lib/system/errors';
import { isInside, realPath } from '@/lib/system/files';
import type { Problem } from '@/lib/system/problems';
import { groupBy, unique } from '@/lib/system/words';
import { editYaml } from '@/lib/system/yaml-edit';
import { keysInOrder } from '@/lib/system/yaml-read';
import type { Draft } from './draft';
import { type CheckoutManifests, folderOf, type ManifestReader } from './manifests';
import type { Choose, Discovery } from './schema';

type Units = Discovery['units'];

/** Adds the checkouts and the packages that the registry lacks. It moves no entry, and splits none that people wrote. */
export async function discoverUnits(
  draft: Draft,
  reader: ManifestReader,
  choose: Choose,
  warnings: Problem[],
): Promise<Units> {
  const checkouts = await addCheckouts(draft, reader, choose, warnings);
  const manifests = await reader.checkoutsOf(draft.knowledge.workspace);
  const packages = addPackages(draft, manifests, choose);
  const isSplit = (name: string): boolean => packages.some(({ taken, replaces }) => taken && replaces === name);
  const isNew = (name: string | null): boolean => checkouts.some((each) => each.name === name);
  return [
    ...checkouts.filter(({ name }) => !isSplit(name)),
    ...packages.map((each) => (isNew(each.replaces) ? { ...each, replaces: null } : each)),
  ];
}

function itemOf({ name, path }: RegistryEntry, choose: Choose, byDefault: boolean, why: string): Units[number] {
  const id = `unit:${name}`;
  return { id, taken: choose(id, byDefault), why, name, path, replaces: null };
}

/** Once there is a registry, a checkout may have been left out of it on purpose, so it is only offered. */
async function addCheckouts(
  draft: Draft,
  { ecosystems }: ManifestReader,
  choose: Choose,
  warnings: Problem[],
): Promise<Units> {
  const { workspace } = draft.knowledge;
  const { root, env, repos, packsRoots } = workspace;
  const search = { root, vars: env.vars, collections: packsRoots.map(realPath), ecosystems, warnings };
  // Where the registry has a broken manifest's checkout, that is reported with the others.
  const found = await discoverLayouts(search).catch((error: unknown) => {
    if (repos.size > 0 && isDeckError(error)) return [];
    throw error;
  });
  const topOf = (dir: string): string => findCheckout(dir)?.top ?? root;
  const known = new Set([...repos.values()].flatMap(({ dir }) => (dir ? topOf(dir) : [])));
  const units = found.flatMap(({ units }) => units).filter((unit) => !known.has(topOf(workspace.resolve(unit.path))));
  const entries = matchUnits(workspace, units, { moves: false }).filter(({ change }) => change === 'added');
  const why = repos.size === 0 ? 'It is on disk.' : 'It is on disk, and was not chosen at set-up.';
  const items = entries.map((entry) => itemOf(entry, choose, repos.size === 0, why));
  const taken = entries.filter((_, index) => items[index]?.taken);
  draft.editDescriptor(registryEdits(workspace.descriptor, taken));
  return items;
}

interface NewUnit extends FoundUnit {
  why: string;
  replaces: string | null;
}

function addPackages(draft: Draft, checkouts: readonly CheckoutManifests[], choose: Choose): Units {
  const { workspace } = draft.knowledge;
  const needed = new Set(
    checkouts.flatMap(({ readings }) =>
      readings.flatMap(({ ecosystem, packages }) =>
        packages.flatMap(({ needs }) => needs.map(({ name }) => `${ecosystem} ${name}`)),
      ),
    ),
  );
  const found = checkouts.flatMap((checkout) => newUnitsIn(draft, checkout, needed));
  // A package may take the name of the checkout that it replaces.
  const leaving = new Set(found.map(({ replaces }) => replaces));
  const repos = new Map([...workspace.repos].filter(([name]) => !leaving.has(name)));
  const entries = matchUnits({ ...workspace, repos }, found, { moves: false });
  const items = entries.map((entry) => ({ ...itemOf(entry, choose, true, entry.why), replaces: entry.replaces }));
  const gone = unique(items.flatMap(({ taken, replaces }) => (taken && replaces) || []));
  draft.editDescriptor(gone.map((name) => ({ remove: ['repos', name] })));
  const added = entries.filter((_, index) => items[index]?.taken);
  draft.editDescriptor(registryEdits(draft.knowledge.workspace.descriptor, added));
  return items;
}

function newUnitsIn(draft: Draft, checkout: CheckoutManifests, needed: ReadonlySet<string>): NewUnit[] {
  const { workspace } = draft.knowledge;
  const { top, units } = checkout;
  const packages = unitPackages(workspace, checkout, needed);
  const [first] = units;
  const isWhole = units.length === 1 && first?.prefix === '';
  const parts = partsOf(checkout);
  const isMonorepo = packages.length > 1 && packages.some((each) => parts.has(each));
  if (!first || (isWhole && !(isMonorepo && isUntouched(draft, first.name)))) return [];

  const dirs = new Set(packages.map(({ dir }) => dir));
  const replaces = isWhole && !dirs.has('.') ? first.name : null;
  const folders = replaces ? [] : units.map(folderOf).sort((a, b) => b.length - a.length);
  const isOpen = (pkg: Package): boolean => {
    const { dir } = pkg;
    const holder = folders.find((folder) => isWithin(folder, dir));
    // A unit gives up a folder only if it is one package itself.
    if (holder !== undefined) return holder !== dir && dirs.has(holder) && parts.has(pkg);
    return parts.has(pkg) || ![...dirs].some((other) => other !== dir && other !== '.' && isWithin(other, dir));
  };
  // "deck ci" clones a checkout by the address that its units share.
  const shared = top === realPath(workspace.root) ? {} : importedKeysOf(workspace.descriptor, first.name);
  return packages.filter(isOpen).map(({ dir, unit, manifest }) => ({
    ...shared,
    path: path.relative(realPath(workspace.root), path.join(top, dir)) || '.',
    name: unit,
    why: `It has ${path.basename(manifest)}.`,
    replaces,
  }));
}

/** The members of a workspace, and the packages that need another of the checkout or are needed by one. */
function partsOf({ readings }: CheckoutManifests): Set<Package> {
  const parts = readings.flatMap(({ packages }) => {
    const byName = groupBy(packages, ({ name }) => name);
    return packages.flatMap((pkg) => {
      const used = pkg.needs.flatMap(({ name }) => byName.get(name) ?? []).filter((other) => other !== pkg);
      return used.length > 0 || pkg.dir !== pkg.root ? [pkg, ...used] : [];
    });
  });
  return new Set(parts);
}

/**
 * One package for each folder that deserves a unit. Files that no unit owns count for all, so the top is one only
 * where edges lead to or from its package.
 */
function unitPackages(
  { packsRoots }: Workspace,
  { top, readings }: CheckoutManifests,
  needed: ReadonlySet<string>,
): Package[] {
  const collections = packsRoots.map(realPath).filter((dir) => dir !== top && isInside(top, dir));
  const found = readings.flatMap(({ ecosystem, packages }) => {
    const names = new Set(packages.map(({ name }) => name));
    const hasEdges = ({ name, needs }: Package): boolean =>
      needed.has(`${ecosystem} ${name}`) || needs.some((need) => need.name !== name && names.has(need.name));
    return packages.filter((each) => !each.is_workspace && (each.dir !== '.' || hasEdges(each)));
  });
  const own = found.filter(({ dir }) => !collections.some((each) => isInside(each, path.join(top, dir))));
  return [...new Map(own.toReversed().map((each) => [each.dir, each])).values()].sort((a, b) =>
    a.dir < b.dir ? -1 : 1,
  );
}

/** Whether an entry is as an import wrote it, and nothing that people wrote names it. */
function isUntouched(draft: Draft, name: string): boolean {
  const { knowledge } = draft;
  const { descriptor, repos, root } = knowledge.workspace;
  const text = draft.textOf(descriptor.file) ?? '';
  const comments = (yaml: string): string | undefined => yaml.match(/^.*#.*$/gm)?.join('\n');
  const { path: given = null } = repos.get(name) ?? {};
  const [imported] = matchUnits({ root, descriptor, repos: new Map() }, [{ path: given ?? '' }]);
  return (
    keysInOrder(descriptor, ['repos', name]).every((key) => IMPORTED_KEYS.some((each) => each === key)) &&
    [imported?.name, given?.replaceAll('/', '-')].includes(name) &&
    comments(editYaml(descriptor.file, text, [{ remove: ['repos', name] }])) === comments(text) &&
    !isReferredTo(knowledge, name)
  );
}

function isReferredTo(knowledge: Knowledge, name: string): boolean {
  const { declared, scopes } = knowledge.workspace;
  const { packs, dormant } = knowledge.part(readPacks);
  const toggles = new Toggles(knowledge, TEAM);
  const names = [
    ...Object.values(declared.repos).flatMap((repo) => [
      ...repo.impacts,
      ...repo.couples,
      ...Object.keys(repo.not_impacted_by),
    ]),
    ...[...scopes.values()].flatMap(({ repos }) => repos),
    ...[true, false].flatMap((team) => Object.keys(toggles.choices(workspaceLayer(team)).data.repos)),
    ...readBoard(knowledge, NO_NOTES, knowledge.part(allSources)).tasks.flatMap(({ repos }) => repos),
  ];
  return (
    names.includes(name) ||
    [...packs, ...dormant].some(
      (pack) =>
        (pack.repo === name && readDocuments(pack.dir).documents.length > 0) ||
        gatesOfPack(knowledge, pack).some(
          (gate) =>
            (covers(gate, name) && (gate.entry.per_repo || gate.bound)) ||
            `${gate.entry.per_repo} ${gate.entry.once}`.includes(`\${repos.${name}.path}`),
        ),
    )
  );
}
