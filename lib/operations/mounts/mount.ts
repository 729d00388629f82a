import * as z from 'zod';
import { TaskFinder } from '@/lib/engine/board/finder';
import { allCheckouts } from '@/lib/engine/change/all-checkouts';
import { holderOf } from '@/lib/engine/mounts/holders';
import { changeMounts, isIdle } from '@/lib/engine/mounts/journal';
import { agentSchema, blockedSchema, manifestFile } from '@/lib/engine/mounts/manifest';
import { planMount } from '@/lib/engine/mounts/mount';
import { mountedFileSchema } from '@/lib/engine/mounts/place';
import { noteWindow } from '@/lib/engine/mounts/window';
import { hasWorktrees } from '@/lib/engine/workspace/find-checkout';
import { reportMount } from '@/lib/operations/bundles/record-mount';
import { worktreesOfTask } from '@/lib/operations/bundles/worktrees';
import type { Context } from '@/lib/operations/context';
import { taskInput } from '@/lib/operations/inputs';
import { defineOperation } from '@/lib/operations/operation';
import { MAY } from '@/lib/operations/roles';
import { DeckError } from '@/lib/system/errors';
import { LIMITS } from '@/lib/system/limits';
import { suggestName } from '@/lib/system/nearest';
import { unique } from '@/lib/system/words';
import { requireCheckouts } from './here';

const names = z.array(z.string());

export const mountTask = defineOperation({
  name: 'mounts.mount',
  summary: "Copy the team's rules, skills and a brief to where agents read them",
  roles: MAY.work,
  action: "mount the team's rules and skills",
  runs: 'checkout',
  takesCurrentTask: true,
  input: z.object({
    task: taskInput.optional(),
    repos: names.default([]),
    expand: z.boolean().default(true),
    agents: z.array(agentSchema).default([]),
    brief: z.string().max(LIMITS.briefLength, `a brief has at most ${LIMITS.briefLength} characters`).optional(),
    dry_run: z.boolean().default(false),
  }),
  output: z.object({
    task: z.string(),
    dry_run: z.boolean(),
    root: z.string(),
    manifest: z.string(),
    mounted: names,
    agents: z.array(agentSchema),
    holders: names,
    files: z.array(mountedFileSchema),
    plugins: names,
    blocked: z.array(blockedSchema),
    overlaid: z.array(z.object({ name: z.string(), pack: z.string(), over: z.string() })),
    notes: names,
    /** Whether an agent that is started in the caller's folder finds the files. */
    reaches_here: z.boolean(),
  }),
  audit: {
    intent({ task, dry_run }, { knowledge }) {
      return dry_run ? null : { subject: task ?? knowledge.session, task: task ?? knowledge.session };
    },
    outcome: ({ mounted, agents, files }) => ({ repos: mounted, agents, files: files.length }),
  },
  wording: { verb: ['mount', 'mounted'], object: ({ subject }) => `the packs for ${subject}`, about: 'task' },
  async run(context, { dry_run, repos, expand, agents, brief, ...input }) {
    requireCheckouts(context);
    const { knowledge, env } = context;
    const { location } = knowledge;
    const task = input.task ?? knowledge.session;
    const holder = holderOf(env.vars);
    const worktrees = allCheckouts(knowledge).some(hasWorktrees) ? await worktreesOfTask(context, task) : [];
    const { mounting, manifest } = await changeMounts(knowledge, { dryRun: dry_run }, async ({ change, resumed }) => {
      const mounting = await planMount(knowledge, change, { task, repos, expand, agents, brief, holder, worktrees });
      const plan = change.plan();
      if (isIdle(plan) && !resumed && brief === undefined) {
        const next = 'To change its brief, give --brief. To take it away, run "deck unmount".';
        throw new DeckError('refused', `${task} is mounted already, and there is nothing to refresh.`, next);
      }
      return { mounting, manifest: plan.after.find((each) => each.task === task) };
    });
    if (!dry_run) {
      await noteWindow(location.stateDir, task, { holder });
      await reportMount(context, task);
    }
    return {
      ...mounting,
      notes: [...mounting.notes, ...offBoard(context, task)],
      task,
      dry_run,
      root: location.root,
      manifest: manifestFile(location.stateDir, task),
      mounted: manifest?.mounted ?? [],
      agents: manifest?.agents ?? [],
      holders: manifest?.holders ?? [],
      blocked: manifest?.blocked ?? [],
      plugins: unique(manifest?.entries.flatMap((entry) => (entry.kind === 'plugin' ? entry.plugins : [])) ?? []),
    };
  },
});

/** A mount may begin a task, so a mistyped id cannot be refused. */
function offBoard({ knowledge, taskAtHand }: Context, task: string): string[] {
  const finder = new TaskFinder(knowledge);
  const ids = finder.knownIds();
  if (ids.length === 0 || [...ids, taskAtHand, knowledge.session].includes(task)) return [];
  return [`No board has ${task} as last read, so this is a task of its own. ${suggestName(task, ids)}`];
}
