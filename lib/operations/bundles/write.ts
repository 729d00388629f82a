import path from 'node:path';
import * as z from 'zod';
import { bundleMarkdown } from '@/lib/engine/bundles/markdown';
import { taskInput } from '@/lib/operations/inputs';
import { defineOperation } from '@/lib/operations/operation';
import { MAY } from '@/lib/operations/roles';
import { writeText } from '@/lib/system/files';
import { fileNameOf } from '@/lib/system/names';
import { currentBundle } from './current';

export const writeBundle = defineOperation({
  name: 'bundles.write',
  summary: "Save a task's bundle as Markdown in the state folder",
  roles: MAY.sendEvidence,
  action: 'save a bundle as a file',
  runs: 'checkout',
  input: z.object({ task: taskInput }),
  output: z.object({ file: z.string() }),
  async run(context, { task }) {
    const file = path.join(context.knowledge.location.stateDir, 'bundles', `${fileNameOf(task)}.md`);
    await writeText(file, bundleMarkdown(await currentBundle(context, { task })));
    return { file };
  },
});
