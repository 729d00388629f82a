import path from 'node:path';
import type { Knowledge } from '@/lib/engine/knowledge';
import { type Ecosystem, readEcosystems } from '@/lib/engine/packs/ecosystems';
import { localPackDir } from '@/lib/engine/setup/local-pack';
import { ownGatesFile } from '@/lib/engine/setup/own-gates';
import { planPack } from '@/lib/engine/setup/templates';
import { ALL, NO_SCOPE } from '@/lib/engine/workspace/selection';
import { shippedName } from '@/lib/engine/workspace/workspace';
import type { PlannedFile } from '@/lib/system/file-plan';
import { unknownName } from '@/lib/system/nearest';
import type { Problem } from '@/lib/system/problems';
import { listOf, unique } from '@/lib/system/words';
import { discoverChoices } from './choices';
import { Draft } from './draft';
import { discoverEdges } from './edges';
import { type FoundGate, findGates } from './gates';
import { type CheckoutManifests, dependenciesIn, ManifestReader } from './manifests';
import { type Choose, chooser, type Discovery, type Item, KINDS, type Selection } from './schema';
import { discoverUnits } from './units';
import { writeGates } from './write-gates';

interface DiscoveryPlan extends Discovery {
  files: PlannedFile[];
  /** Manifests that cannot be read. */
  problems: Problem[];
  /** Units that are not on this machine, so that nothing is known of their manifests. */
  unread: string[];
}

/** What the manifests show and the workspace lacks, with the files that add it. Each step sees the edits before it. */
export async function planDiscovery(given: Knowledge, selection: Selection): Promise<DiscoveryPlan> {
  // What is written holds for the whole team, whichever scope is active here.
  const start = given.underScope(null);
  const draft = new Draft(start);
  const reader = new ManifestReader(start.part(readEcosystems));
  const choose = chooser(selection);

  const units = await discoverUnits(draft, reader, choose, given.warnings);
  const { workspace } = draft.knowledge;
  const checkouts = await reader.checkoutsOf(workspace);
  const { inForce, problems } = dependenciesIn(workspace, checkouts);
  const edges = discoverEdges(draft, inForce, choose);
  const packs = discoverPacks(draft, reader.ecosystems, checkouts, choose);
  const { gates, unchecked } = findGates(draft.knowledge, checkouts, inForce, choose);
  const taken = gates.filter(({ item }) => item.taken);
  if (taken.length > 0) packs.push(...addGates(draft, taken));
  const rungs = taken.map(({ item }) => item.from_level);
  const choices = discoverChoices(draft, { checkouts, rungs, unchecked }, choose);

  const discovery = { units, edges, packs, gates: gates.map(({ item }) => item), choices };
  requireKnownItems(selection, Object.values(discovery).flat());
  const read = new Set(checkouts.flatMap(({ units }) => units.map(({ name }) => name)));
  const unread = [...workspace.repos.keys()].filter((name) => !read.has(name));
  return { ...discovery, files: draft.files, problems, unread };
}

function discoverPacks(
  draft: Draft,
  ecosystems: readonly Ecosystem[],
  checkouts: readonly CheckoutManifests[],
  choose: Choose,
): Discovery['packs'] {
  const { namedPacks } = draft.knowledge.workspace;
  const packs = ecosystems.flatMap(({ id: ecosystem, packDir }) => {
    const name = shippedName(packDir);
    const users = checkouts.filter(({ readings }) => readings.some((each) => each.ecosystem === ecosystem));
    if (!name || users.length === 0 || namedPacks.includes(packDir)) return [];
    const id = `pack:${name}`;
    const why = `It reads, installs and links the packages in ${listOf(users.map(({ top }) => path.basename(top)))}.`;
    return [{ id, taken: choose(id, true), why, name }];
  });
  const names = unique(packs.flatMap(({ taken, name }) => (taken ? name : [])));
  draft.editDescriptor(names.map((value) => ({ append: ['packs'], value })));
  return packs;
}

/** Returns the pack that had to be started for them, if any. */
function addGates(draft: Draft, gates: readonly FoundGate[]): Discovery['packs'] {
  const { workspace } = draft.knowledge;
  const { root, packsRoots } = workspace;
  const own = ownGatesFile(draft.knowledge);
  const [collection] = packsRoots;
  const layer = collection && path.join(collection, '_workspaces', workspace.name ?? ALL, NO_SCOPE);
  const dir = own ? path.dirname(path.dirname(own)) : (layer ?? localPackDir(workspace));
  const file = path.join(dir, 'config', 'gates.yaml');
  const isNew = draft.textOf(file) === null;
  if (isNew) draft.create(planPack({ dir, name: workspace.name ?? path.basename(root) }));
  const name = path.relative(root, dir);
  if (!own && !layer) draft.editDescriptor([{ append: ['packs'], value: name }]);
  writeGates(draft, file, gates);
  return isNew ? [{ id: 'pack:gates', taken: true, why: 'It holds the gates.', name }] : [];
}

function requireKnownItems({ only = [], with: added, without }: Selection, items: readonly Item[]): void {
  const known = [...KINDS.map((kind) => `${kind}s`), ...items.map(({ id }) => id)];
  // What a page lists may hang on an item that lost its tick.
  const named = [...added, ...without, ...(only.some((id) => known.includes(id)) ? [] : only)];
  const unknown = named.find((id) => !known.includes(id));
  if (unknown !== undefined) throw unknownName('item', unknown, known);
}
