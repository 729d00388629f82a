import path from 'node:path';
import type { Knowledge } from '@/lib/engine/knowledge';
import { withSchemas } from '@/lib/engine/setup/json-schemas/link';
import { layerDescriptor, teamChoicesFile } from '@/lib/engine/workspace/workspace';
import { resolvePath } from '@/lib/system/environment';
import { DeckError } from '@/lib/system/errors';
import { type PlannedFile, planText } from '@/lib/system/file-plan';
import { readText, realPath } from '@/lib/system/files';
import { unknownName } from '@/lib/system/nearest';
import { type Candidate, findCandidates } from './candidates';
import { descriptorToJoin, workspaceName } from './collection-place';
import { readDraft, withEntries } from './draft';
import { withBoard } from './first-board';
import { planPointers } from './init';
import { planPack } from './pack-scaffold';
import { planRegistry } from './registry-change';
import { startingText, templatePacks } from './workspace-template';

const FIRST_CHOICES = `# The team's choices. "deck toggle set --team" writes here.
values:
  gate_level: build
reasons:
  gate_level: Chosen at set-up, when there was nothing to deploy to.
`;

export interface Adoption {
  files: PlannedFile[];
  joined: boolean;
  repos: string[];
}

/** The first step of the guided set-up, also when it is taken again. A collection that it leaves stays as it is. */
export async function planAdoption(
  knowledge: Knowledge,
  request: { collection: string; repos?: string[] | undefined },
): Promise<Adoption> {
  const { workspace, warnings } = knowledge;
  const { env, root, stateDir, descriptor, packsRoots } = workspace;
  const ticked = choose((await findCandidates(workspace, warnings)).candidates, request.repos);
  const repos = ticked.map(({ name }) => name);
  const collection = resolvePath(env, root, request.collection);
  const [current] = packsRoots;
  if (descriptor.exists && current && realPath(current) === realPath(collection))
    return { files: planRegistry(knowledge, ticked), joined: false, repos };

  const theirs = descriptorToJoin(env, root, collection, ticked);
  const name = theirs ? path.basename(path.dirname(path.dirname(theirs))) : workspaceName(root);
  const file = layerDescriptor(collection, name);
  const packs = templatePacks(env, [collection], name);
  const machine = [
    ...planPointers(root, stateDir, file, [collection, ...packsRoots.slice(1)]),
    planText(path.join(stateDir, 'toggles.yaml'), startingText(packs, 'toggles.yaml').text),
  ];
  if (theirs) return { files: withSchemas(machine), joined: true, repos };

  // What a person wrote after "deck init" is in no collection yet, and moves into this one.
  const own = descriptor.exists && !current ? planRegistry(knowledge, ticked)[0]?.after : undefined;
  const start = readDraft(env, root, file, own ?? startingText(packs, 'workspace.yaml').text);
  const { draft, files: board } = withBoard(env, withEntries(env, start, ticked), { collection, name });
  const dir = path.dirname(file);
  const files = [
    planText(file, draft.text),
    planText(path.join(dir, 'choices.yaml'), (own && readText(teamChoicesFile(workspace))) || FIRST_CHOICES),
    ...planPack({ dir, name }),
  ];
  return { files: withSchemas([...files, ...board, ...machine]), joined: false, repos };
}

function choose(candidates: readonly Candidate[], names: readonly string[] | undefined): Candidate[] {
  const known = candidates.map(({ name }) => name);
  const unknown = names?.find((name) => !known.includes(name));
  if (unknown !== undefined) throw unknownName('repository', unknown, known);
  const ticked = candidates.filter(({ name, ticked }) => names?.includes(name) ?? ticked);
  if (ticked.length > 0) return ticked;
  throw new DeckError(
    'not_found',
    'No repository was found here.',
    'Clone them into this folder, and load the page again.',
  );
}
