import * as z from 'zod';
import { applyVendoring } from '@/lib/engine/packs/vendor/apply';
import { readLedger } from '@/lib/engine/packs/vendor/ledger';
import { artifactSchema, planUpdate } from '@/lib/engine/packs/vendor/update';
import { defineOperation } from '@/lib/operations/operation';
import { MAY } from '@/lib/operations/roles';
import { auditVendoring, packAt, vendoringInput } from './vendoring';

export const updatePack = defineOperation({
  name: 'pack.update',
  summary: 'Compare what a pack vendored with its sources, and take their changes',
  roles: MAY.administer,
  action: 'update a pack from its sources',
  runs: 'checkout',
  input: z.object({ artifact: z.string().min(1).optional(), check: z.boolean().default(false), ...vendoringInput }),
  output: z.object({
    pack: z.string(),
    /** Whether any item was replaced. */
    applied: z.boolean(),
    /** False is exit code 1. */
    ok: z.boolean(),
    artifacts: z.array(artifactSchema),
  }),
  audit: {
    intent: ({ yes, check, into, force }, context) =>
      yes && !check ? auditVendoring(context, into, { forced: force }) : null,
    outcome: ({ artifacts }) => ({ taken: artifacts.flatMap(({ applied, path }) => (applied ? path : [])) }),
  },
  wording: {
    verb: ['update', 'updated'],
    object: ({ subject: dir, get }) => `${get('taken') || 'what is vendored'} in the pack at ${dir}`,
    about: 'packs',
  },
  async run(context, { into, artifact, check, force, yes, timeout }) {
    const pack = packAt(context, into);
    const write = yes && !check;
    const ledger = readLedger(pack, context.knowledge.warnings);
    const plan = await planUpdate(context.env, ledger, { artifact, write, force, timeoutSeconds: timeout });
    if (write) await applyVendoring(plan);
    const fails = plan.artifacts.some(
      ({ state, applied }) =>
        state === 'unreachable' || (check && state !== 'current') || (write && state === 'diverged' && !applied),
    );
    return { pack, applied: plan.items.length > 0, ok: !fails, artifacts: plan.artifacts };
  },
});
