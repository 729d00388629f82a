import path from 'node:path';
import { checkCollection } from '@/lib/engine/packs/load';
import { discoverOneLayout } from '@/lib/engine/setup/layouts/discover';
import { findRoot, namedWorkspaces } from '@/lib/engine/workspace/location';
import { machineSchema } from '@/lib/engine/workspace/schema';
import { NO_SCOPE } from '@/lib/engine/workspace/selection';
import { layerDescriptor } from '@/lib/engine/workspace/workspace';
import { type Environment, resolvePath, splitPaths } from '@/lib/system/environment';
import { DeckError } from '@/lib/system/errors';
import { type PlannedFile, planEdited, planEdits, planText } from '@/lib/system/file-plan';
import { foldersIn, isFile, isInside, readText, realPath } from '@/lib/system/files';
import { suggestName } from '@/lib/system/nearest';
import type { Problem } from '@/lib/system/problems';
import { listOf } from '@/lib/system/words';
import type { YamlEdit } from '@/lib/system/yaml-edit';
import { readYaml } from '@/lib/system/yaml-read';
import { parseFile } from '@/lib/system/yaml-schema';
import { readDraft, withUnits } from './descriptor-draft';
import { withSchemas } from './json-schemas';
import { builtInTemplate, startingText, templatePacks } from './templates';

interface InitRequest {
  force: boolean;
  /** A layout to import, or true to detect it. */
  from?: string | true | undefined;
  packs_root?: string | undefined;
  workspace?: string | undefined;
}

interface InitPlan {
  root: string;
  descriptor: string;
  repos: string[];
  files: PlannedFile[];
}

export async function planInit(env: Environment, request: InitRequest, warnings: Problem[]): Promise<InitPlan> {
  const root = rootForInit(env);
  const inState = (name: string): string => path.join(root, '.deck', name);
  const machine = parseFile(readYaml(inState('machine.yaml')), machineSchema, []);
  const given = request.packs_root ? [resolvePath(env, env.cwd, request.packs_root)] : null;
  const inherited = env.vars.DECK_PACKS_ROOT ? splitPaths(env.vars.DECK_PACKS_ROOT) : [machine.packs_root ?? []].flat();
  const collections = given ?? inherited.map((dir) => resolvePath(env, root, dir));
  const problem = given?.[0] ? checkCollection({ name: request.workspace ?? null }, given[0]) : null;
  if (problem)
    throw new DeckError(
      'not_found',
      problem.message,
      'Check --packs-root; "deck setup" starts a new collection.',
      problem.source,
    );

  const local = inState('workspace.yaml');
  const current = machine.descriptor ? resolvePath(env, root, machine.descriptor) : isFile(local) ? local : null;
  const chooses = !current || request.force || given || request.workspace;
  const shared = chooses ? sharedDescriptor(root, collections, request.workspace) : null;
  if (shared && current && shared !== current && !request.force) {
    const message = `This workspace reads ${current}, not ${shared}.`;
    throw new DeckError('conflict', message, "Add --force to point it at the collection's descriptor.");
  }
  const descriptor = shared ?? current ?? local;
  if (descriptor !== local && !isFile(descriptor)) {
    const next = 'Clone the collection that holds it, or name another with --packs-root and --force.';
    throw new DeckError('not_found', `The descriptor ${descriptor} does not exist.`, next);
  }

  const packs = templatePacks(env, collections, shared && path.basename(path.dirname(path.dirname(shared))));
  // --force starts this machine's files again; the team's descriptor is never replaced.
  const isFresh = descriptor === local && (request.force || !current);
  const start = isFresh
    ? startingText(packs, 'workspace.yaml')
    : { text: readText(descriptor) ?? '', file: descriptor };
  let draft = readDraft(env, root, start.file ?? descriptor, start.text);
  if (request.from) {
    const search = { root, vars: env.vars, collections: collections.map(realPath), warnings };
    const { units } = await discoverOneLayout(
      search,
      request.from === true ? undefined : request.from,
      'deck init --from',
    );
    draft = withUnits(env, draft, units);
  }

  const files = [
    ...planPointers(root, path.dirname(local), shared, given),
    isFresh ? planText(descriptor, draft.text, true) : planEdited(descriptor, draft.text),
    planText(inState('toggles.yaml'), startingText(packs, 'toggles.yaml').text, request.force),
  ];
  return { root, descriptor, repos: [...draft.repos.keys()], files: withSchemas(files) };
}

/** This machine's way to the team's descriptor and collections. */
export function planPointers(
  root: string,
  stateDir: string,
  descriptor: string | null,
  collections: readonly string[] | null,
): PlannedFile[] {
  const portable = (file: string): string => (isInside(root, file) ? path.relative(root, file) || '.' : file);
  const pointers: YamlEdit[] = [
    ...(descriptor ? [{ set: ['descriptor'], value: portable(descriptor) }] : []),
    ...(collections ? [{ set: ['packs_root'], value: collections.map(portable) }] : []),
  ];
  return [
    // Hides the folder from git without a change to any file outside it.
    planText(path.join(stateDir, '.gitignore'), '*\n'),
    ...(pointers.length > 0
      ? [planEdits(path.join(stateDir, 'machine.yaml'), pointers, builtInTemplate('workspace', 'machine.yaml'))]
      : []),
  ];
}

function rootForInit(env: Environment): string {
  const here = realPath(env.cwd);
  const root = findRoot(env, null)?.root ?? here;
  const refuse = (around: string, next: string): DeckError =>
    new DeckError('conflict', `This folder is inside the workspace at ${around}.`, next);
  const isWorkspace = ['workspace.yaml', 'toggles.yaml'].some((name) => isFile(path.join(root, '.deck', name)));
  if (isWorkspace && root !== here && !env.vars.DECK_ROOT) {
    throw refuse(root, 'Run "deck import --write" to add repositories to it, or set DECK_ROOT to start another here.');
  }
  const named = [...namedWorkspaces(env)].find(([, dir]) => (env.vars.DECK_ROOT ? dir === root : isInside(dir, root)));
  if (named && !isWorkspace) throw refuse(named[1], `Use it with "deck scope select ${named[0]}/${NO_SCOPE}".`);
  return root;
}

/** The descriptor that the collections hold for this root; null when they hold none. */
function sharedDescriptor(root: string, collections: readonly string[], wanted: string | undefined): string | null {
  const held = new Map<string, string>();
  for (const collection of collections) {
    for (const name of foldersIn(path.join(collection, '_workspaces'))) {
      if (!held.has(name) && isFile(layerDescriptor(collection, name)))
        held.set(name, layerDescriptor(collection, name));
    }
  }
  const names = [...held.keys()];
  const file = held.get(wanted ?? (names.length === 1 ? (names[0] ?? '') : path.basename(root)));
  if (file || (wanted === undefined && names.length === 0)) return file ?? null;
  if (wanted === undefined) {
    throw new DeckError('refused', `The collection describes ${listOf(names)}.`, 'Name one with --workspace.');
  }
  const next =
    names.length > 0
      ? suggestName(wanted, names)
      : 'Name its collection with --packs-root, or run "deck setup" to write one.';
  throw new DeckError('not_found', `No collection holds a descriptor for "${wanted}".`, next);
}
