import * as z from 'zod';
import type { MountChange, MountDraft } from '@/lib/engine/mounts/change';
import { markOf } from '@/lib/engine/mounts/disk';
import { holderOf, recordTaskWindow, removeHolder } from '@/lib/engine/mounts/holders';
import { changeMounts } from '@/lib/engine/mounts/journal';
import { planUnmount, type UnmountResult } from '@/lib/engine/mounts/unmount';
import { mountManifests } from '@/lib/engine/workspace/mounted-files';
import { reportMount } from '@/lib/operations/bundles/record-mount';
import { refreshReports } from '@/lib/operations/bundles/refresh';
import { call } from '@/lib/operations/call';
import type { Context } from '@/lib/operations/context';
import { measureCost } from '@/lib/operations/cost/measure';
import { taskInput } from '@/lib/operations/inputs';
import { defineOperation } from '@/lib/operations/operation';
import { MAY } from '@/lib/operations/roles';
import { isDeckError } from '@/lib/system/errors';
import { asProblem } from '@/lib/system/problems';

const input = z.object({
  task: taskInput.optional(),
  all: z.boolean().default(false),
  /** Let go as one holder, and unmount only what nobody else holds. */
  session: z.boolean().default(false),
  session_id: z.string().optional(),
  /** Why the agent's session ends. */
  reason: z.string().optional(),
  dry_run: z.boolean().default(false),
});
type Input = z.output<typeof input>;

/** The agent starts another session at once, which needs the same files. */
const RESTART_REASONS = ['clear', 'resume'];
const names = z.array(z.string());

export const unmountTask = defineOperation({
  name: 'mounts.unmount',
  summary: 'Take away what a mount placed. Edited files stay',
  roles: MAY.work,
  action: 'unmount files',
  runs: 'checkout',
  takesCurrentTask: 'if mounted',
  input,
  output: z.object({
    dry_run: z.boolean(),
    root: z.string(),
    unmounted: z.array(
      z.object({
        task: z.string(),
        removed: names,
        /** Kept for another task. */
        shared: names,
        /** Added to git since, and so no longer deck's. */
        tracked: names,
        plugins: names,
        left: z.array(z.object({ path: z.string(), why: z.string() })),
      }),
    ),
    /** The tasks that are mounted afterwards. */
    still_mounted: z.array(z.object({ task: z.string(), holders: names })),
  }),
  audit: {
    // Every agent's session ends with this call, mostly over nothing.
    intent({ task, all, session, dry_run }, { knowledge }) {
      if (dry_run || (session && !all) || mountManifests(knowledge.location.stateDir).length === 0) return null;
      return all ? { subject: 'every task' } : { subject: task ?? knowledge.session, task: task ?? knowledge.session };
    },
    outcome: ({ unmounted }) => ({ left: unmounted.some(({ left }) => left.length > 0) }),
  },
  wording: {
    verb: ['unmount', 'unmounted'],
    object: ({ subject, get }) => `${subject}${get('left') ? '; what is not saved stayed' : ''}`,
    about: 'task',
  },
  async run(context, given) {
    const { location } = context.knowledge;
    const { dry_run } = given;
    const { planned, still } = await changeMounts(context.knowledge, { dryRun: dry_run }, async ({ change }) => {
      const planned: UnmountResult[] = [];
      for (const draft of mountsToRemove(context, change, given))
        planned.push(await planUnmount(change, draft, context.env.vars));
      return { planned, still: change.plan().after.filter(({ leftover }) => !leftover) };
    });
    for (const { task } of dry_run ? [] : planned) await recordTaskWindow(location.stateDir, task, { ended: true });
    for (const { task } of dry_run ? [] : planned) {
      await reportMount(context, task);
      // A hook has a second and a half, which is too short to read checkouts and transcripts.
      if (given.session) continue;
      await refreshReports(context, task).catch((error: unknown) => warnOf(context, error));
      // Without a transcript the cost stays unknown, which is no news.
      await call(measureCost, context, { task }).catch((error: unknown) => {
        if (!isDeckError(error) || error.code !== 'not_found') warnOf(context, error);
      });
    }
    return {
      dry_run,
      root: location.root,
      unmounted: planned.map(({ files, ...rest }) => {
        const those = (wanted: string): string[] =>
          files.filter(({ release }) => release === wanted).map(({ path }) => path);
        const removed = those('removed').filter((path) => dry_run || markOf(path) === null);
        return { ...rest, removed, shared: those('shared'), tracked: those('tracked') };
      }),
      still_mounted: still.map(({ task, holders }) => ({ task, holders })),
    };
  },
});

function mountsToRemove(
  { knowledge, env }: Context,
  change: MountChange,
  { task, all, session, session_id, reason }: Input,
): MountDraft[] {
  if (all) return change.all();
  if (!session) return [change.of(task ?? knowledge.session) ?? []].flat();
  const held = removeHolder(change, knowledge.session, holderOf(env.vars, session_id));
  return RESTART_REASONS.includes(reason ?? '') ? [] : held.filter(({ manifest }) => manifest.holders.length === 0);
}

/** The files are gone by now, so a broken descriptor must not make the unmount look refused. */
function warnOf({ knowledge }: Context, error: unknown): void {
  knowledge.warnings.push(asProblem(error));
}
