import path from 'node:path';
import * as z from 'zod';
import { summaryMarkdown } from '@/lib/engine/consultations/words';
import { call } from '@/lib/operations/call';
import { taskInput } from '@/lib/operations/inputs';
import { defineOperation } from '@/lib/operations/operation';
import { MAY } from '@/lib/operations/roles';
import { resolvePath } from '@/lib/system/environment';
import { DeckError } from '@/lib/system/errors';
import { applyFiles, fileChangeSchema, planText } from '@/lib/system/file-plan';
import { showCourse } from './course';

export const exportSummaries = defineOperation({
  name: 'ask.export',
  summary: "Write a task's summaries as intent.md and spec.md",
  // It takes a path on the caller's machine.
  roles: MAY.administer,
  action: "write a task's summaries to files",
  runs: 'checkout',
  input: z.object({ task: taskInput, dir: z.string().min(1), force: z.boolean().default(false) }),
  output: z.object({ files: z.array(fileChangeSchema) }),
  async run(context, { task, dir, force }) {
    const { summaries } = await call(showCourse, context, { task });
    const folder = resolvePath(context.env, context.env.cwd, dir);
    const files = summaries.map((summary) =>
      planText(path.join(folder, `${summary.stage}.md`), summaryMarkdown(task, summary), true),
    );
    const other = files.find(({ change }) => change === 'overwritten');
    if (other && !force)
      throw new DeckError(
        'conflict',
        'This file holds other text.',
        'Add --force to replace it, or choose another folder.',
        { file: other.file },
      );
    await applyFiles(files);
    return { files };
  },
});
