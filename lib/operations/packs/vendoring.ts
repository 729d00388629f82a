import * as z from 'zod';
import { clause } from '@/lib/engine/activity/wording';
import { additionSchema, planAdd } from '@/lib/engine/packs/vendor/add';
import { withoutCredentials } from '@/lib/engine/packs/vendor/address';
import { DEFAULT_REF } from '@/lib/engine/packs/vendor/fetch';
import { applyVendoring } from '@/lib/engine/packs/vendor/files';
import { findSource, knownSourceSchema, knownSources } from '@/lib/engine/packs/vendor/known-sources';
import {
  readSourcesFile,
  requirePackDir,
  vendoredView,
  vendoredViewSchema,
} from '@/lib/engine/packs/vendor/sources-file';
import { artifactSchema, planUpdate } from '@/lib/engine/packs/vendor/update';
import { auditIfInWorkspace } from '@/lib/operations/audit';
import type { Context } from '@/lib/operations/context';
import type { AuditNote } from '@/lib/operations/operation';
import { defineOperation } from '@/lib/operations/operation';
import { MAY } from '@/lib/operations/roles';
import { resolvePath } from '@/lib/system/environment';
import { realPath } from '@/lib/system/files';

const flag = z.boolean().default(false);

/** What `pack add` and `pack update` both take. */
const vendoringInput = {
  into: z.string().optional(),
  force: flag,
  yes: flag,
  timeout: z.number('give a number of seconds').min(1).max(3600).default(120),
};

const packAt = ({ env }: Context, into: string | undefined): string =>
  requirePackDir(realPath(resolvePath(env, env.cwd, into ?? '.')));

function auditVendoring(context: Context, into: string | undefined, detail: Record<string, unknown>): AuditNote | null {
  const note = auditIfInWorkspace(packAt(context, into), () => context.knowledge.workspace.descriptor.exists);
  return note && { ...note, detail };
}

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
    const sourcesFile = readSourcesFile(pack, knowledge.warnings);
    const address = findSource(knowledge, input.source, pack);
    const request = { address, ref: input.ref, vars: env.vars, timeoutSeconds: input.timeout };
    const plan = await planAdd(sourcesFile, request, input, input.force);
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
    const sourcesFile = readSourcesFile(pack, context.knowledge.warnings);
    const plan = await planUpdate(context.env, sourcesFile, { artifact, write, force, timeoutSeconds: timeout });
    if (write) await applyVendoring(plan);
    const fails = plan.artifacts.some(
      ({ state, applied }) =>
        state === 'unreachable' || (check && state !== 'current') || (write && state === 'diverged' && !applied),
    );
    return { pack, applied: plan.items.length > 0, ok: !fails, artifacts: plan.artifacts };
  },
});

export const packSources = defineOperation({
  name: 'pack.sources',
  summary: 'The sources that have a name, and what one pack has vendored',
  roles: MAY.read,
  runs: 'checkout',
  input: z.object({ vendored: z.boolean().default(false), into: z.string().optional() }),
  output: z.object({
    known: z.array(knownSourceSchema).optional(),
    pack: z.string().optional(),
    vendored: z.array(vendoredViewSchema).optional(),
  }),
  api: { route: 'GET /pack-sources', about: 'As `deck pack sources`.' },
  run(context, { vendored, into }) {
    const { knowledge, env } = context;
    if (vendored) {
      const pack = packAt(context, into);
      return { pack, vendored: readSourcesFile(pack, knowledge.warnings).vendored.map(vendoredView) };
    }
    const known = knownSources(knowledge, into === undefined ? realPath(env.cwd) : packAt(context, into));
    return { known: known.map((each) => ({ ...each, source: withoutCredentials(each.source) })) };
  },
});
