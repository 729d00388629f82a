import * as z from 'zod';
import { TaskFinder } from '@/lib/engine/board/finder';
import { allCheckouts } from '@/lib/engine/change/all-checkouts';
import { overlaySchema } from '@/lib/engine/mounts/artifacts';
import { driftSchema, planSave } from '@/lib/engine/mounts/drift';
import { addHolder, holderOf, recordTaskWindow } from '@/lib/engine/mounts/holders';
import { changeMounts, changesNothing } from '@/lib/engine/mounts/journal';
import { agentSchema, blockedSchema, manifestFile, TERMINAL } from '@/lib/engine/mounts/manifest';
import { mountedFileSchema, planMount } from '@/lib/engine/mounts/mount';
import { hasWorktrees } from '@/lib/engine/workspace/find-checkout';
import { requireDescriptor } from '@/lib/engine/workspace/workspace';
import { reportMount } from '@/lib/operations/bundles/record-mount';
import { worktreesOfTask } from '@/lib/operations/bundles/task-state';
import type { Context } from '@/lib/operations/context';
import { taskInput } from '@/lib/operations/inputs';
import type { AuditNote } from '@/lib/operations/operation';
import { defineOperation } from '@/lib/operations/operation';
import { MAY } from '@/lib/operations/roles';
import { DeckError } from '@/lib/system/errors';
import { LIMITS } from '@/lib/system/limits';
import { suggestName } from '@/lib/system/nearest';
import { listOf, unique } from '@/lib/system/words';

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
    overlaid: z.array(overlaySchema),
    notes: names,
    /** Whether an agent that is started in the caller's folder finds the files. */
    reaches_here: z.boolean(),
  }),
  audit: {
    intent: auditTask,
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
    const { result, manifest } = await changeMounts(knowledge, { dryRun: dry_run }, async ({ change, resumed }) => {
      const result = await planMount(knowledge, change, { task, repos, expand, agents, brief, holder, worktrees });
      const plan = change.plan();
      if (changesNothing(plan) && !resumed && brief === undefined) {
        const next = 'To change its brief, give --brief. To take it away, run "deck unmount".';
        throw new DeckError('refused', `${task} is mounted already, and there is nothing to refresh.`, next);
      }
      return { result, manifest: plan.after.find((each) => each.task === task) };
    });
    if (!dry_run) {
      await recordTaskWindow(location.stateDir, task, { holder });
      await reportMount(context, task);
    }
    return {
      ...result,
      notes: [...result.notes, ...unknownTaskNotes(context, task)],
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
function unknownTaskNotes({ knowledge, taskAtHand }: Context, task: string): string[] {
  const finder = new TaskFinder(knowledge);
  const ids = finder.knownIds();
  if (ids.length === 0 || [...ids, taskAtHand, knowledge.session].includes(task)) return [];
  return [`No board has ${task} as last read, so this is a task of its own. ${suggestName(task, ids)}`];
}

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
    intent: auditTask,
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

export const holdMounts = defineOperation({
  name: 'mounts.hold',
  summary: "Add an agent's session to the holders of this terminal's mounts",
  roles: MAY.work,
  action: 'hold a mount',
  runs: 'checkout',
  input: z.object({ session_id: z.string().optional() }),
  output: z.object({ holder: z.string(), held: z.array(z.string()) }),
  async run({ knowledge, env }, { session_id }) {
    const holder = holderOf(env.vars, session_id);
    if (holder === TERMINAL) return { holder, held: [] };
    const { location } = knowledge;
    const held = await changeMounts(knowledge, { dryRun: false }, async ({ change }) =>
      addHolder(change, knowledge.session, holder),
    );
    for (const task of held) await recordTaskWindow(location.stateDir, task, { holder });
    return { holder, held };
  },
});

function requireCheckouts({ knowledge: { workspace } }: Context): void {
  requireDescriptor(workspace);
  if (!workspace.hosted) return;
  throw new DeckError('refused', 'A team server has no checkouts to mount into.', 'Run this where the agent works.');
}

function auditTask(input: { task?: string | undefined; dry_run: boolean }, { knowledge }: Context): AuditNote | null {
  const task = input.task ?? knowledge.session;
  return input.dry_run ? null : { subject: task, task };
}
