import * as z from 'zod';
import { mountsOfTask } from '@/db/queries/mounts';
import { isLive, mountReportSchema } from '@/lib/engine/mounts/report';
import { reportOf } from '@/lib/engine/mounts/survey';
import { taskInput } from '@/lib/operations/inputs';
import { defineOperation } from '@/lib/operations/operation';
import { MAY } from '@/lib/operations/roles';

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
    const here = knowledge.location.hosted ? [] : [reportOf(knowledge, id)];
    return { mounts: [...here, ...stored.filter(({ machine }) => machine !== here[0]?.machine)].filter(isLive) };
  },
});
