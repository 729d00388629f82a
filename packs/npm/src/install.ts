import { cpSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { type RootRequest, rootRequestSchema, type StepAnswer } from '@/lib/engine/ecosystems/protocol';
import { everyNameIn, exists, isFile, readJson } from '@/lib/system/files';
import { isRecord } from '@/lib/system/yaml-read';
import { Failure } from '@/packs/support/script';
import { type Edits, removeKeys, withEdits } from './edits';
import { copiesOfFolders, type Edge, ownEdges } from './installed';
import { laterScripts, runLifecycle } from './lifecycle';
import type { ManagerId } from './manager';
import { DEPENDENCY_FIELDS, declaredIn } from './manifest';
import type { Root } from './root';
import { isUnpublished } from './unpublished';

interface Installer {
  locks: string[];
  frozen: string[];
  /** May change the lockfile. */
  loose: string[];
}

const QUIET_NPM = ['--no-audit', '--no-fund'];
// pnpm 10 reads no `pnpm_config_` variable for this.
const OWN_STORE = '--config.enable-global-virtual-store=false';

export const INSTALLERS: Record<ManagerId, Installer> = {
  npm: {
    locks: ['package-lock.json', 'npm-shrinkwrap.json'],
    frozen: ['ci', ...QUIET_NPM],
    loose: ['install', ...QUIET_NPM],
  },
  pnpm: {
    locks: ['pnpm-lock.yaml'],
    frozen: ['install', '--frozen-lockfile', OWN_STORE],
    loose: ['install', '--no-frozen-lockfile', OWN_STORE],
  },
  yarn: {
    locks: ['yarn.lock'],
    frozen: ['install', '--frozen-lockfile', '--non-interactive'],
    loose: ['install', '--non-interactive'],
  },
  berry: { locks: ['yarn.lock'], frozen: ['install', '--immutable'], loose: ['install', '--no-immutable'] },
  bun: { locks: ['bun.lock', 'bun.lockb'], frozen: ['install', '--frozen-lockfile'], loose: ['install'] },
};

const PNP_FILES = ['.pnp.cjs', '.pnp.loader.mjs', '.pnp.data.json'];

/** The hidden entries of `node_modules` that an install makes. The others are caches, and may hold stale code. */
const INSTALLED = /^\.(?:bin|bun|deck|store|prisma|modules\.yaml|package-(?:lock|map)\.json|pnpm.*|yarn-.*)$/;

/** In the store: the request of the install that is in place. */
const RECORD = 'install/request.json';

type Answer = Partial<StepAnswer>;

export function prepare(root: Root): Answer {
  for (const dir of root.packages.keys()) rmSync(path.join(dir, 'node_modules'), { recursive: true, force: true });
  rmSync(root.inStore('install'), { recursive: true, force: true });
  mkdirSync(root.inStore('install'), { recursive: true });
  const [only, ...others] = root.packages.values();
  // Yarn 2+ runs no script before an install.
  if (only && others.length === 0 && declaredIn(only).length === 0 && root.manager !== 'berry' && !isNative(root))
    runLifecycle(root, ['preinstall', ...laterScripts(root.manager)]);
  else installAll(root);
  writeFileSync(root.inStore(RECORD), JSON.stringify(root.request));
  return answerOf(root);
}

export function refresh(root: Root): Answer {
  if (!exists(root.inStore(RECORD)) || isNative(root) || copiesOfFolders(root).length > 0) return prepare(root);
  for (const dir of root.packages.keys())
    for (const name of everyNameIn(path.join(dir, 'node_modules')))
      if (name.startsWith('.') && !INSTALLED.test(name))
        rmSync(path.join(dir, 'node_modules', name), { recursive: true });
  const answer = answerOf(root);
  runLifecycle(root, ['preinstall', ...(root.links.length > 0 ? [] : laterScripts(root.manager))]);
  return answer;
}

export const packagesOfInstall = (store: string): RootRequest['packages'] =>
  rootRequestSchema.safeParse(readJson(path.join(store, RECORD))).data?.packages ?? [];

/** The package manager compiles such a package by itself, with no script to name. */
const isNative = ({ packages }: Root): boolean =>
  [...packages.keys()].some((dir) => isFile(path.join(dir, 'binding.gyp')));

/** Also puts in place the files that have to stay edited. */
function answerOf(root: Root): Answer {
  const kept = root.inStore('install', 'edited');
  if (exists(kept)) cpSync(kept, root.dir, { recursive: true });
  return { vars: root.vars, edited: everyNameIn(kept) };
}

function installAll(root: Root): void {
  const hasLock = INSTALLERS[root.manager].locks.some((name) => isFile(path.join(root.dir, name)));
  const edges = ownEdges(root);
  const elsewhere = edges.filter(({ spec, specifier }) => specifier.kind === 'folder' && /^(\w+:)?~?\//.test(spec));
  const unlinked = elsewhere.find(({ link }) => !link);
  // npm would run that folder's scripts, and so write into it.
  if (unlinked)
    throw new Failure(
      `${unlinked.key} is taken from ${unlinked.spec}, which is not on the stage. Make that path relative`,
    );
  // Only these two accept a lockfile that has more than the manifests ask for.
  const isFrozen = hasLock && (elsewhere.length === 0 || root.manager === 'npm' || root.manager === 'yarn');
  try {
    install(root, isFrozen, elsewhere);
  } catch (error) {
    if (!(error instanceof Failure) || error.exit !== 1) throw error;
    // Any other failure is one that a fresh clone has too.
    const unpublished = edges.filter((edge) => isUnpublished(root, edge));
    if (unpublished.length === 0) throw error;
    for (const { key, spec } of unpublished)
      console.log(`${key} ${spec} is not published yet, so the next install leaves it to the link.`);
    install(root, false, [...elsewhere, ...unpublished]);
  }
}

function install(root: Root, isFrozen: boolean, leftOut: readonly Edge[]): void {
  const { dir, manager, links } = root;
  const { locks, frozen, loose } = INSTALLERS[manager];
  withEdits((edits) => {
    const rewritten = [...locks, 'pnpm-workspace.yaml', ...(links.length > 0 ? PNP_FILES : [])];
    for (const name of rewritten) edits.watch(path.join(dir, name));
    // Yarn 2+ runs a script only while the manifest and the lockfile agree.
    const keep = (name: string): void => {
      if (manager === 'berry' && !isFrozen) cpSync(path.join(dir, name), root.inStore('install', 'edited', name));
    };
    if (leftOut.length > 0) {
      leaveOut(root, leftOut, edits);
      keep('package.json');
    }
    // The project's own scripts would run against the published versions, so they wait for the links.
    const postponed = links.length > 0 ? laterScripts(manager).flatMap((name) => [name, `post${name}`]) : [];
    // npm runs those of a linked folder too, which may not have had its own install yet.
    const folders = ownEdges(root).flatMap(({ link, specifier }) =>
      manager === 'npm' && link && specifier.kind === 'folder' ? link.dir : [],
    );
    for (const each of [...root.packages.keys(), ...folders])
      edits.manifest(each, ({ scripts }) => removeKeys(scripts, postponed));
    const isAlone = manager === 'pnpm' && !isFile(path.join(dir, 'pnpm-workspace.yaml'));
    // Yarn would prune a cache that is committed.
    const vars = leftOut.length > 0 ? { YARN_ENABLE_GLOBAL_CACHE: 'true' } : undefined;
    root.run([...(isFrozen ? frozen : loose), ...(isAlone ? ['--ignore-workspace'] : [])], dir, vars);
    keep('yarn.lock');
  });
}

function leaveOut(root: Root, linked: readonly Edge[], edits: Edits): void {
  if (root.manager !== 'berry') {
    for (const { from, key } of linked)
      edits.manifest(from, (data) => {
        for (const field of DEPENDENCY_FIELDS) removeKeys(data[field], [key]);
      });
    return;
  }
  // The dependencies stay, since the edit does, and a consumer of this package has to see them.
  const empty = linked.flatMap(({ key, spec, specifier }) => {
    const range = specifier.kind === 'range' && `${key}@npm:${specifier.range}`;
    return [[range || (specifier.kind === 'folder' ? key : `${key}@${spec}`), `link:./node_modules/.deck/none/${key}`]];
  });
  edits.manifest(root.dir, (data) => {
    data.resolutions = { ...Object.fromEntries(empty), ...(isRecord(data.resolutions) ? data.resolutions : {}) };
  });
}
