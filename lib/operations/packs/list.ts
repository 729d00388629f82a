import * as z from 'zod';
import type { Knowledge } from '@/lib/engine/knowledge';
import { readDocuments } from '@/lib/engine/packs/documents';
import { gatesOfPack, mergeGates } from '@/lib/engine/packs/gates';
import type { Pack } from '@/lib/engine/packs/load';
import { packsFor, readPacks } from '@/lib/engine/packs/load';
import { mountFileSchema } from '@/lib/engine/packs/mount-file';
import { overlapSchema } from '@/lib/engine/packs/overlap';
import { catalogFileSchema } from '@/lib/engine/packs/schemas/toggles';
import { mergeCatalog } from '@/lib/engine/packs/toggles';
import { configFile } from '@/lib/engine/workspace/pack-detect';
import { requireRepo } from '@/lib/engine/workspace/workspace';
import { defineOperation } from '@/lib/operations/operation';
import { MAY } from '@/lib/operations/roles';
import { formatProblem } from '@/lib/system/problems';
import { readYaml } from '@/lib/system/yaml-read';
import { parseFile } from '@/lib/system/yaml-schema';

const names = z.array(z.string());
const text = z.string().nullable();

const packSchema = z.object({
  name: z.string(),
  path: z.string(),
  scope: text,
  bound_to: text,
  requires: names,
  toggles: names,
  gates: names,
  rules: z.number(),
  skills: z.number(),
  agents: z.number(),
  plugin: text,
  markers: names,
});

const overlaps = z.array(overlapSchema);

export const listPacks = defineOperation({
  name: 'pack.list',
  summary: 'The packs in merge order, and where they overlap',
  roles: MAY.read,
  runs: 'checkout',
  input: z.object({ repo: z.string().optional() }),
  output: z.object({
    packs: z.array(packSchema),
    overlaid: overlaps,
    collisions: overlaps,
    dormant: z.array(packSchema.omit({ bound_to: true, requires: true })),
    problems: names,
  }),
  api: { route: 'GET /packs', about: 'As `deck packs`.', list: 'packs', query: ['repo'] },
  run({ knowledge }, { repo }) {
    const set = knowledge.part(readPacks);
    const packs = repo === undefined ? set.packs : packsFor(set, requireRepo(knowledge.workspace, repo).name);
    const merged = [knowledge.part(mergeCatalog), knowledge.part(mergeGates)];
    return {
      packs: packs.map((pack) => viewPack(knowledge, pack)),
      overlaid: merged.flatMap(({ overlaid }) => overlaid),
      collisions: merged.flatMap(({ collisions }) => collisions),
      dormant: set.dormant.map((pack) => viewPack(knowledge, pack)),
      problems: set.problems.map(formatProblem),
    };
  },
});

function viewPack(knowledge: Knowledge, pack: Pack): z.infer<typeof packSchema> {
  const { name, dir, scope, repo, detect } = pack;
  const mount = parseFile(readYaml(configFile(dir, 'mount')), mountFileSchema, []);
  const { documents } = readDocuments(dir);
  const count = (kind: string): number => documents.filter((each) => each.kind === kind).length;
  return {
    name,
    path: dir,
    scope,
    bound_to: repo,
    requires: detect.requires,
    toggles: parseFile(readYaml(configFile(dir, 'toggles')), catalogFileSchema, []).toggles.map(({ id }) => id),
    gates: gatesOfPack(knowledge, pack).map(({ id }) => id),
    rules: count('rule'),
    skills: count('skill'),
    agents: count('agent'),
    plugin: mount.plugin ?? null,
    markers: detect.markers,
  };
}
