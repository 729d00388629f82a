import path from 'node:path';
import { checkCollection, repositoryPacks } from '@/lib/engine/packs/load';
import { discover, type LayoutName, nothingFound } from '@/lib/engine/setup/import/layouts';
import { matchUnits } from '@/lib/engine/setup/import/registry';
import { withSchemas } from '@/lib/engine/setup/json-schemas/link';
import { DATABASE, hasRecords, MARKER, markerText, recordsDir } from '@/lib/engine/workspace/records-dir';
import { NO_SCOPE, namedStateDir, selectionFile } from '@/lib/engine/workspace/selection';
import { layerDescriptor } from '@/lib/engine/workspace/workspace';
import type { Environment } from '@/lib/system/environment';
import { DeckError } from '@/lib/system/errors';
import { type PlannedFile, planEdited, planEdits, planText } from '@/lib/system/file-plan';
import { readText, realPath } from '@/lib/system/files';
import { unknownName } from '@/lib/system/nearest';
import type { Problem } from '@/lib/system/problems';
import { listOf } from '@/lib/system/words';
import type { YamlEdit } from '@/lib/system/yaml-edit';
import { type Draft, readDraft, withEntries } from './draft';
import { withBoard } from './first-board';
import { builtInTemplate, planPack } from './pack-scaffold';
import { type Site, type SiteRequest, surveySite } from './site';
import { startingText, templatePacks } from './workspace-template';

export interface SetupRequest extends SiteRequest {
  create_packs: boolean;
  repos?: string[] | undefined;
  from?: string | undefined;
}

export interface SetupPlan {
  site: Site;
  stateDir: string;
  layouts: LayoutName[];
  descriptor: string;
  /** The descriptor as it will be. */
  draft: Draft;
  files: PlannedFile[];
  withoutPack: string[];
}

export async function planSetup(env: Environment, request: SetupRequest, warnings: Problem[]): Promise<SetupPlan> {
  const site = surveySite(env, request);
  const { root, name, collections, current } = site;
  const packsOnly = current && !request.force ? current : null;
  if (packsOnly && !request.create_packs) {
    const next =
      'Run "deck import --write" for new repositories, add --create-packs for their packs, or --force to set it up again.';
    throw new DeckError('conflict', `The workspace at ${root} is already set up.`, next);
  }
  const found = await discover(
    { root, vars: env.vars, collections: collections.map(realPath), warnings },
    request.from,
  );
  if (found.length === 0 && !packsOnly) {
    throw nothingFound(
      root,
      request.from,
      'Clone them first, or name their folder with --root. "deck init" starts without any.',
    );
  }
  const [collection] = collections;
  if (!collection) {
    const next = "Add --packs-root DIR: your team's collection, or a new folder for one.";
    throw new DeckError('invalid_input', 'No collection is named, and the descriptor and the packs need one.', next);
  }
  // Refuses the older, flat shape. A folder that is no collection yet becomes one.
  for (const each of collections) checkCollection({ name }, each);

  const packs = templatePacks(env, collections, name);
  const descriptor = packsOnly?.descriptor.file ?? site.shared ?? layerDescriptor(collection, name);
  const existing = readText(descriptor);
  const earlier = existing === null ? current?.descriptor.file : descriptor;
  const start = earlier ? { text: readText(earlier) ?? '', file: earlier } : startingText(packs, 'workspace.yaml');
  const before = readDraft(env, root, start.file ?? descriptor, start.text);
  const all = matchUnits(
    before,
    found.flatMap(({ units }) => units),
  );
  const isChosen = chooser(request.repos, [...before.repos.keys(), ...all.map((entry) => entry.name)]);
  const merged = withEntries(
    env,
    before,
    all.filter((entry) => isChosen(entry.name)),
  );
  const { draft, files: board } =
    existing === null
      ? withBoard(env, merged, { collection, name })
      : { draft: request.force ? merged : before, files: [] };
  const unregistered = [...merged.repos.keys()].filter((repo) => !draft.repos.has(repo));
  if (unregistered.length > 0) {
    const message = `The descriptor lacks ${listOf(unregistered)}, found on disk.`;
    warnings.push({ message, next: 'Run "deck import --write" to register what it lacks.' });
  }

  const havePacks = new Set(repositoryPacks({ repos: merged.repos, packsRoots: collections }).map(({ repo }) => repo));
  const scaffolded = [...merged.repos.keys()].filter(
    (repo) => request.create_packs && isChosen(repo) && !havePacks.has(repo),
  );
  const stateDir = packsOnly?.stateDir ?? namedStateDir(env, name);
  const files = [
    planEdited(descriptor, draft.text),
    ...board,
    ...scaffolded.flatMap((repo) => planPack({ dir: repositoryPackDir(collection, repo), name: repo })),
    ...(packsOnly ? [] : planMachine(env, site, stateDir, packs, warnings)),
  ];
  const withoutPack = [...draft.repos.keys()].filter((repo) => !havePacks.has(repo) && !scaffolded.includes(repo));
  return {
    site,
    stateDir,
    layouts: found.map(({ layout }) => layout),
    descriptor,
    draft,
    files: withSchemas(files),
    withoutPack,
  };
}

function chooser(wanted: readonly string[] | undefined, known: readonly string[]): (name: string) => boolean {
  const unknown = wanted?.find((name) => !known.includes(name));
  if (unknown !== undefined) throw unknownName('repository', unknown, new Set(known));
  return (name) => !wanted || wanted.includes(name);
}

function repositoryPackDir(collection: string, repo: string): string {
  if (/^[^./][^/]*(\/[^./][^/]*)?$/.test(repo)) return path.join(collection, '_repos', repo);
  throw new DeckError(
    'invalid_input',
    `No pack folder can be named "${repo}".`,
    'Rename the repository in the descriptor.',
  );
}

/** This machine's files. A workspace that moves out of `.deck/` takes its overlay, its choices and its records along. */
function planMachine(
  env: Environment,
  site: Site,
  stateDir: string,
  packs: string[],
  warnings: Problem[],
): PlannedFile[] {
  const oldState = site.current && site.current.stateDir !== stateDir ? site.current.stateDir : null;
  const carried = (name: string): string | null => oldState && readText(path.join(oldState, name));
  const edits: YamlEdit[] = [
    { set: ['root'], value: site.root },
    { set: ['packs_root'], value: site.collections },
    { remove: ['descriptor'] },
  ];
  return [
    planEdits(
      path.join(stateDir, 'machine.yaml'),
      edits,
      carried('machine.yaml') ?? builtInTemplate('workspace', 'machine.yaml'),
    ),
    planText(path.join(stateDir, 'toggles.yaml'), carried('toggles.yaml') ?? startingText(packs, 'toggles.yaml').text),
    planEdited(selectionFile(env), `${site.name}/${NO_SCOPE}\n`),
    ...(oldState && hasRecords(oldState) ? planRecords(oldState, stateDir, warnings) : []),
  ];
}

/** The markers give the records to the new state folder, and the next command moves them. */
function planRecords(from: string, to: string, warnings: Problem[]): PlannedFile[] {
  const records = recordsDir(from);
  if (!hasRecords(to))
    return [planEdited(path.join(to, MARKER), markerText(to, records)), planEdited(path.join(from, MARKER), '')];
  const message = `From now on the state is in ${to}, which has records of its own. Those in ${records} stay there.`;
  warnings.push({ message, next: `To use them instead, exchange ${DATABASE} and the folders beside it.` });
  return [];
}
