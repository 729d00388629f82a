import type * as z from 'zod';
import { tasksFileSchema } from '@/lib/engine/board/tasks-file';
import { roundFileSchema } from '@/lib/engine/consultations/rounds';
import { mountFileSchema } from '@/lib/engine/packs/mount-file';
import { executorsFileSchema } from '@/lib/engine/packs/schemas/executors';
import { gatesFileSchema } from '@/lib/engine/packs/schemas/gates';
import { pricingFileSchema } from '@/lib/engine/packs/schemas/pricing';
import { catalogFileSchema, choicesFileSchema, profilesFileSchema } from '@/lib/engine/packs/schemas/toggles';
import { sourcesFileSchema } from '@/lib/engine/packs/vendor/sources-file';
import { detectSchema } from '@/lib/engine/workspace/pack-detect';
import { descriptorSchema, machineSchema, scopeSchema } from '@/lib/engine/workspace/schema';

export interface FileKind {
  name: string;
  title: string;
  /** The one that the reader uses. Each of its keys needs a description. */
  schema: z.ZodType;
  /** How the paths of such files end. */
  files: string[];
}

/** Every kind of file that people write. After a change here or to a schema, run `npm run generate`. */
export const FILE_KINDS: readonly FileKind[] = [
  { name: 'gates', title: "A pack's gates", schema: gatesFileSchema, files: ['config/gates.yaml'] },
  {
    name: 'toggles',
    title: "A pack's toggles",
    schema: catalogFileSchema,
    files: ['config/toggles.yaml', 'config/toggles.core.yaml'],
  },
  { name: 'profiles', title: "A pack's profiles", schema: profilesFileSchema, files: ['config/profiles.yaml'] },
  { name: 'detect', title: 'When a pack loads', schema: detectSchema, files: ['config/detect.yaml'] },
  { name: 'sources', title: 'What a pack vendors', schema: sourcesFileSchema, files: ['config/sources.yaml'] },
  { name: 'mount', title: "A pack's plugin", schema: mountFileSchema, files: ['config/mount.yaml'] },
  {
    name: 'pricing',
    title: 'Prices of models',
    schema: pricingFileSchema,
    files: ['config/pricing.yaml', 'pricing.yaml'],
  },
  { name: 'executors', title: 'The models to consult', schema: executorsFileSchema, files: ['executors.yaml'] },
  { name: 'workspace', title: 'The descriptor', schema: descriptorSchema, files: ['workspace.yaml'] },
  { name: 'round', title: 'A round of questions', schema: roundFileSchema, files: ['round.yaml'] },
  { name: 'machine', title: "One machine's facts", schema: machineSchema, files: ['machine.yaml'] },
  { name: 'board', title: 'A board of tasks', schema: tasksFileSchema, files: ['board.yaml'] },
  { name: 'scope', title: 'A scope', schema: scopeSchema, files: ['scope.yaml'] },
  {
    name: 'choices',
    title: 'Chosen toggle values',
    schema: choicesFileSchema,
    files: ['choices.yaml', 'toggles.yaml'],
  },
];

/** The first match wins, so `config/toggles.yaml` is a catalog and any other `toggles.yaml` holds choices. */
export const kindOf = (file: string): FileKind | undefined =>
  FILE_KINDS.find(({ files }) => files.some((end) => file.endsWith(`/${end}`)));
