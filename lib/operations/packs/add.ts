import * as z from 'zod';
import { clause } from '@/lib/engine/activity/wording';
import { additionSchema, planAdd } from '@/lib/engine/packs/vendor/add';
import { withoutCredentials } from '@/lib/engine/packs/vendor/address';
import { applyVendoring } from '@/lib/engine/packs/vendor/apply';
import { DEFAULT_REF } from '@/lib/engine/packs/vendor/fetch';
import { findSource } from '@/lib/engine/packs/vendor/known';
import { readLedger } from '@/lib/engine/packs/vendor/ledger';
import { defineOperation } from '@/lib/operations/operation';
import { MAY } from '@/lib/operations/roles';
import { auditVendoring, packAt, vendoringInput } from './vendoring';

const names = z.array(z.string()).default([]);
const line = z
  .string()
  .trim()
  .regex(/^\P{Cc}+$/u, 'it should be one line of text');

export const addToPack = defineOperation({
  name: 'pack.add',
  summary: 'Copy skills, agents and rules from a source into a pack',
  roles: MAY.administer,
  action: 'add skills, agents or rules to a pack',
  runs: 'checkout',
  input: z.object({
    source: line,
    ref: line.default(DEFAULT_REF),
    skills: names,
    agents: names,
    rules: names,
    all: z.boolean().default(false),
    with_hooks: z.boolean().default(false),
    ...vendoringInput,
  }),
  output: z.object({
    pack: z.string(),
    source: z.string(),
    ref: z.string(),
    commit: z.string(),
    /** Whether anything was written. */
    applied: z.boolean(),
    items: z.array(additionSchema),
    hooks_left_out: z.boolean(),
  }),
  audit: {
    intent: ({ yes, into, source, ref, force }, context) =>
      yes ? auditVendoring(context, into, { source: withoutCredentials(source), ref, forced: force }) : null,
    outcome: ({ commit, items }) => ({
      commit,
      taken: items.flatMap(({ action, path }) => (action === 'keep' ? [] : path)),
    }),
  },
  wording: {
    verb: ['vendor', 'vendored'],
    object: ({ subject: dir, get }) => `${clause('', get('taken'), ' ')}from ${get('source')} into the pack at ${dir}`,
    about: 'packs',
  },
  async run(context, input) {
    const { env, knowledge } = context;
    const pack = packAt(context, input.into);
    const ledger = readLedger(pack, knowledge.warnings);
    const address = findSource(knowledge, input.source, pack);
    const request = { address, ref: input.ref, vars: env.vars, timeoutSeconds: input.timeout };
    const plan = await planAdd(ledger, request, input, input.force);
    if (input.yes) await applyVendoring(plan);
    return {
      pack,
      source: address.source,
      ref: input.ref,
      commit: plan.commit,
      applied: input.yes && plan.items.length > 0,
      items: plan.additions,
      hooks_left_out: plan.hooksLeft,
    };
  },
});
