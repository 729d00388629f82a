import * as z from 'zod';
import { mountsOfTask } from '@/db/queries/mounts';
import { MountChange } from '@/lib/engine/mounts/change';
import { driftSchema } from '@/lib/engine/mounts/drift';
import { INTERRUPTED, isInterrupted } from '@/lib/engine/mounts/journal';
import { fileEntrySchema, manifestSchema, pluginEntrySchema } from '@/lib/engine/mounts/manifest';
import { readManifests } from '@/lib/engine/mounts/read-manifests';
import { driftOf, isLive, mountReportOf, mountReportSchema } from '@/lib/engine/mounts/report';
import { noInput, taskInput } from '@/lib/operations/inputs';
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
    const mounts = new MountChange(manifests);
    return [...manifests].map(([_path, manifest]) => ({ ...manifest, drift: driftOf(mounts, manifest.task), _path }));
  },
});

export const taskMounts = defineOperation({
  name: 'mounts.of_task',
  summary: 'What is mounted for a task on each machine, and what is not saved',
  roles: MAY.read,
  runs: 'records',
  input: z.object({ id: taskInput }),
  output: z.object({ mounts: z.array(mountReportSchema) }),
  api: { route: 'GET /tasks/{id}/mounts', about: 'Other machines are shown as they last reported.' },
  async run({ records, knowledge }, { id }) {
    const stored = mountsOfTask(await records(), id);
    const here = knowledge.location.hosted ? [] : [mountReportOf(knowledge, id)];
    return { mounts: [...here, ...stored.filter(({ machine }) => machine !== here[0]?.machine)].filter(isLive) };
  },
});
