import * as z from 'zod';
import { Change } from '@/lib/engine/mounts/change';
import { driftSchema } from '@/lib/engine/mounts/drift';
import { INTERRUPTED, isInterrupted } from '@/lib/engine/mounts/journal';
import { fileEntrySchema, manifestSchema, pluginEntrySchema } from '@/lib/engine/mounts/manifest';
import { readManifests } from '@/lib/engine/mounts/stored';
import { driftOf } from '@/lib/engine/mounts/survey';
import { noInput } from '@/lib/operations/inputs';
import { defineOperation } from '@/lib/operations/operation';
import { MAY } from '@/lib/operations/roles';

export const listMounts = defineOperation({
  name: 'mounts.list',
  summary: 'What is mounted on this machine, and how it differs from the packs',
  roles: MAY.read,
  runs: 'checkout',
  input: noInput,
  output: z.array(
    manifestSchema.omit({ places: true, root: true }).extend({
      // A person's settings may hold secrets.
      entries: z.array(z.union([fileEntrySchema.omit({ pieces: true }), pluginEntrySchema.omit({ original: true })])),
      drift: z.array(driftSchema),
      _path: z.string(),
    }),
  ),
  run({ knowledge }) {
    const { location, warnings } = knowledge;
    if (isInterrupted(location.stateDir)) warnings.push(INTERRUPTED);
    const manifests = readManifests(knowledge);
    const mounts = new Change(manifests);
    return [...manifests].map(([_path, manifest]) => ({ ...manifest, drift: driftOf(mounts, manifest.task), _path }));
  },
});
