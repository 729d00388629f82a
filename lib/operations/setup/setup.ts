import path from 'node:path';
import * as z from 'zod';
import { layoutSchema } from '@/lib/engine/setup/import/layouts';
import { applySetup } from '@/lib/engine/setup/new-collection';
import { planSetup } from '@/lib/engine/setup/setup';
import { surveySite } from '@/lib/engine/setup/site';
import { instructionFileSchema, unmanagedInstructions } from '@/lib/engine/workspace/instructions';
import { auditIfInWorkspace } from '@/lib/operations/audit';
import { defineOperation } from '@/lib/operations/operation';
import { MAY } from '@/lib/operations/roles';
import { fileChangeSchema } from '@/lib/system/file-plan';

const text = z.string().optional();
const flag = z.boolean().default(false);
const names = z.array(z.string());

export const setup = defineOperation({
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
        return changes && surveySite(env, request).current?.stateDir === knowledge.location.stateDir;
      }),
  },
  wording: { verb: ['set up', 'set up'], object: ({ subject }) => `the workspace at ${subject}`, about: 'graph' },
  async run({ env, knowledge }, request) {
    const { site, stateDir, draft, descriptor, ...plan } = await planSetup(env, request, knowledge.warnings);
    const instructions = await unmanagedInstructions({ ...draft, stateDir }, env.vars);
    const repository = request.dry_run ? null : await applySetup(env, plan.files, knowledge.warnings);
    const repos = [...draft.repos.values()];
    const hasEdges = repos.some(({ impacts, couples }) => impacts.length + couples.length > 0);
    const hasTargets = (site.machineTargets ?? draft.declared.targets.length) > 0;
    return {
      root: site.root,
      workspace: site.name,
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
