import path from 'node:path';
import * as z from 'zod';
import {
  matchUnits,
  registryEdits,
  registryEntrySchema,
  withoutSplitCheckouts,
} from '@/lib/engine/setup/descriptor-draft';
import { planInit } from '@/lib/engine/setup/init';
import { discoverOneLayout, layoutSchema } from '@/lib/engine/setup/layouts/discover';
import { applySetup } from '@/lib/engine/setup/new-collection';
import { planSetup, resolveSetupTarget } from '@/lib/engine/setup/setup';
import { instructionFileSchema, unmanagedInstructions } from '@/lib/engine/workspace/instructions';
import { requireDescriptor } from '@/lib/engine/workspace/workspace';
import { auditIfInWorkspace } from '@/lib/operations/audit';
import { createContext } from '@/lib/operations/context';
import { defineOperation } from '@/lib/operations/operation';
import { MAY } from '@/lib/operations/roles';
import { hasRecords } from '@/lib/operations/shared/task-id';
import { applyFiles, fileChangeSchema, planEdits } from '@/lib/system/file-plan';
import { isFile, realPath } from '@/lib/system/files';
import { collectProblem } from '@/lib/system/problems';

const text = z.string().optional();
const flag = z.boolean().default(false);
const names = z.array(z.string());

export const setUpWorkspace = defineOperation({
  name: 'workspace.setup',
  summary: 'Find the repositories, describe them in a collection, and select the workspace',
  roles: MAY.administer,
  action: 'set up the workspace',
  runs: 'checkout',
  input: z.object({
    root: text,
    packs_root: text,
    workspace: text,
    from: text,
    repos: names.optional(),
    create_packs: flag,
    force: flag,
    dry_run: flag,
  }),
  output: z.object({
    root: z.string(),
    workspace: z.string(),
    descriptor: z.string(),
    dry_run: z.boolean(),
    layouts: z.array(layoutSchema),
    repos: names,
    files: z.array(fileChangeSchema),
    /** The new collection, if it was made a git repository. */
    new_repository: z.string().nullable(),
    without_pack: names,
    instruction_files: z.array(instructionFileSchema),
    /** What no layout can tell, and where a person writes it. */
    to_fill_in: z.array(z.object({ what: z.enum(['edges', 'targets']), file: z.string() })),
  }),
  audit: {
    intent: (request, { env, knowledge }) =>
      auditIfInWorkspace(request.root ?? env.cwd, () => {
        const changes = !request.dry_run && (request.force || request.create_packs);
        return changes && resolveSetupTarget(env, request).current?.stateDir === knowledge.location.stateDir;
      }),
  },
  wording: { verb: ['set up', 'set up'], object: ({ subject }) => `the workspace at ${subject}`, about: 'graph' },
  async run({ env, knowledge }, request) {
    const { target, stateDir, draft, descriptor, ...plan } = await planSetup(env, request, knowledge.warnings);
    const instructions = await unmanagedInstructions({ ...draft, stateDir }, env.vars);
    const repository = request.dry_run ? null : await applySetup(env, plan.files, knowledge.warnings);
    const repos = [...draft.repos.values()];
    const hasEdges = repos.some(({ impacts, couples }) => impacts.length + couples.length > 0);
    const hasTargets = (target.machineTargets ?? draft.declared.targets.length) > 0;
    return {
      root: target.root,
      workspace: target.name,
      descriptor,
      dry_run: request.dry_run,
      layouts: plan.layouts,
      repos: repos.map(({ name }) => name),
      files: plan.files,
      new_repository: repository,
      without_pack: plan.withoutPack,
      instruction_files: instructions,
      to_fill_in: [
        ...(hasEdges || repos.length < 2 ? [] : [{ what: 'edges' as const, file: descriptor }]),
        ...(hasTargets ? [] : [{ what: 'targets' as const, file: path.join(stateDir, 'machine.yaml') }]),
      ],
    };
  },
});

export const initWorkspace = defineOperation({
  name: 'workspace.init',
  summary: 'Make a folder a workspace, with its state in .deck/',
  roles: MAY.administer,
  action: 'start a workspace',
  runs: 'checkout',
  input: z.object({
    force: z.boolean().default(false),
    from: z.union([z.string(), z.literal(true)]).optional(),
    packs_root: z.string().optional(),
    workspace: z.string().optional(),
  }),
  output: z.object({
    root: z.string(),
    descriptor: z.string(),
    repos: z.array(z.string()),
    files: z.array(fileChangeSchema),
  }),
  audit: {
    intent: ({ force, from, packs_root }, { env, knowledge }) =>
      auditIfInWorkspace(env.cwd, () => {
        const { root, stateDir } = knowledge.location;
        const isHere = root === realPath(env.cwd) && isFile(path.join(stateDir, 'toggles.yaml'));
        return isHere && Boolean(force || from || packs_root);
      }),
  },
  wording: {
    verb: ['initialise', 'initialised'],
    object: ({ subject }) => `the workspace at ${subject}`,
    about: 'graph',
  },
  async run({ env, knowledge, actor }, request) {
    const plan = await planInit(env, request, knowledge.warnings);
    await applyFiles(plan.files);
    const started = createContext(env, actor);
    if (collectProblem([], () => hasRecords(started)))
      await (await import('@/lib/operations/toggles/task-layer')).restoreLeadChoices(started);
    return plan;
  },
});

export const importLayout = defineOperation({
  name: 'workspace.import',
  summary: 'Derive the registry from the layout on disk, and merge it into the descriptor',
  roles: MAY.decide,
  action: 'import repositories',
  runs: 'checkout',
  input: z.object({ layout: z.string().optional(), write: z.boolean().default(false) }),
  output: z.object({
    layout: layoutSchema,
    descriptor: z.string().nullable(),
    written: z.boolean(),
    repos: z.array(registryEntrySchema),
    /** Registered, and not in the layout. They stay. */
    kept: z.array(z.string()),
  }),
  audit: {
    intent: ({ write }, { knowledge: { workspace } }) =>
      write && workspace.descriptor.exists ? { subject: workspace.descriptor.file } : null,
    outcome: ({ repos }) => ({ repos: repos.filter(({ change }) => change !== 'unchanged').map(({ name }) => name) }),
  },
  wording: {
    verb: ['import', 'imported'],
    object: ({ get }) => `${get('repos') || 'the repositories on disk'} into the descriptor`,
    about: 'graph',
  },
  async run({ env, knowledge }, { layout: named, write }) {
    const { workspace, warnings } = knowledge;
    if (write) requireDescriptor(workspace);
    const search = { root: workspace.root, vars: env.vars, collections: workspace.packsRoots.map(realPath), warnings };
    const { layout, units } = await discoverOneLayout(search, named, 'deck import');
    const { descriptor } = workspace;
    const repos = matchUnits(workspace, withoutSplitCheckouts(workspace, units));
    if (write) await applyFiles([planEdits(descriptor.file, registryEdits(descriptor, repos))]);
    const found = new Set(repos.map(({ name }) => name));
    const kept = [...workspace.repos.keys()].filter((name) => !found.has(name));
    return { layout, descriptor: descriptor.exists ? descriptor.file : null, written: write, repos, kept };
  },
});
