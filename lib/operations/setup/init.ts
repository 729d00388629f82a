import path from 'node:path';
import * as z from 'zod';
import { planInit } from '@/lib/engine/setup/init';
import { auditIfInWorkspace } from '@/lib/operations/audit';
import { createContext } from '@/lib/operations/context';
import { defineOperation } from '@/lib/operations/operation';
import { MAY } from '@/lib/operations/roles';
import { hasRecords } from '@/lib/operations/shared/task-id';
import { applyFiles, fileChangeSchema } from '@/lib/system/file-plan';
import { isFile, realPath } from '@/lib/system/files';
import { collectProblem } from '@/lib/system/problems';

export const init = defineOperation({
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
