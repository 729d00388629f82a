import * as z from 'zod';
import { driftSchema } from '@/lib/engine/mounts/drift';
import { changeMounts } from '@/lib/engine/mounts/journal';
import { planSave } from '@/lib/engine/mounts/save';
import { reportMount } from '@/lib/operations/bundles/record-mount';
import { taskInput } from '@/lib/operations/inputs';
import { defineOperation } from '@/lib/operations/operation';
import { MAY } from '@/lib/operations/roles';
import { DeckError } from '@/lib/system/errors';
import { listOf, unique } from '@/lib/system/words';
import { requireCheckouts } from './here';

export const saveMount = defineOperation({
  name: 'mounts.save',
  summary: 'Carry edited and new files of a mount back into their packs',
  roles: MAY.work,
  action: 'save mounted files into their packs',
  runs: 'checkout',
  takesCurrentTask: 'if mounted',
  input: z.object({ task: taskInput.optional(), dry_run: z.boolean().default(false) }),
  output: z.object({ task: z.string(), dry_run: z.boolean(), root: z.string(), files: z.array(driftSchema) }),
  audit: {
    intent({ task, dry_run }, { knowledge }) {
      return dry_run ? null : { subject: task ?? knowledge.session, task: task ?? knowledge.session };
    },
    outcome: ({ files }) => ({
      packs: unique(files.flatMap(({ state, pack }) => (state === 'changed' || state === 'new' ? (pack ?? []) : []))),
    }),
  },
  wording: {
    verb: ['save', 'saved'],
    object: ({ subject, get }) => `the edits of ${subject}${get('packs') ? ` into ${get('packs')}` : ''}`,
    about: 'task',
  },
  async run(context, { dry_run, ...input }) {
    requireCheckouts(context);
    const { location, session } = context.knowledge;
    const task = input.task ?? session;
    const files = await changeMounts(context.knowledge, { dryRun: dry_run }, async ({ change }) => {
      const draft = change.of(task);
      if (draft) return planSave(change, draft);
      const next =
        change.tasks.length > 0 ? `Name one with --task: ${listOf(change.tasks)}.` : 'Run "deck mount" first.';
      throw new DeckError('not_found', `${task} is not mounted.`, next);
    });
    if (!dry_run) await reportMount(context, task);
    return { task, dry_run, root: location.root, files };
  },
});
