import * as z from 'zod';
import { clause } from '@/lib/engine/activity/wording';
import { planDiscovery } from '@/lib/engine/setup/discover/plan';
import { type Discovery, discoverySchema, KINDS, selectionSchema } from '@/lib/engine/setup/discover/schema';
import { commitCommandFor } from '@/lib/engine/setup/new-collection';
import { requireDescriptor } from '@/lib/engine/workspace/workspace';
import { defineOperation } from '@/lib/operations/operation';
import { MAY } from '@/lib/operations/roles';
import { applyFiles, fileChangeSchema } from '@/lib/system/file-plan';
import { problemSchema } from '@/lib/system/problems';
import { plural } from '@/lib/system/words';
import { requireOwnCheckouts } from './own-checkouts';

/** Such as `3 units` and `1 gate`. */
export const countTaken = (discovery: Discovery): string[] =>
  KINDS.flatMap((kind) => {
    const count = discovery[`${kind}s`].filter(({ taken }) => taken).length;
    return count > 0 ? plural(count, kind) : [];
  });

export const discover = defineOperation({
  name: 'workspace.discover',
  summary: 'Preview or write the units, edges, packs and gates that the manifests show',
  roles: MAY.administer,
  action: 'discover units, edges and gates',
  runs: 'checkout',
  input: selectionSchema.extend({ write: z.boolean().default(false) }),
  output: discoverySchema.extend({
    descriptor: z.string(),
    written: z.boolean(),
    files: z.array(fileChangeSchema),
    /** Manifests that cannot be read. */
    problems: z.array(problemSchema),
    /** Repositories that are not on this machine. */
    unread: z.array(z.string()),
    /** Commits the written files, where they lie in git. */
    commit_command: z.string().nullable(),
  }),
  api: {
    route: 'POST /discovery',
    about: 'As `deck discover`: a preview, unless `write` is true. A team server has no checkouts, and refuses it.',
    body: ['write', 'only', 'with', 'without'],
  },
  audit: {
    intent: ({ write }, { knowledge: { workspace } }) =>
      write && workspace.descriptor.exists ? { subject: workspace.descriptor.file } : null,
    outcome: (discovery) => ({ added: countTaken(discovery) }),
  },
  wording: {
    verb: ['write', 'wrote'],
    object: ({ get }) => `what the manifests show${clause(': ', get('added'))}`,
    about: 'graph',
  },
  async run(context, { write, ...selection }) {
    requireOwnCheckouts(context);
    const { knowledge } = context;
    requireDescriptor(knowledge.workspace);
    const plan = await planDiscovery(knowledge, selection);
    const written = write && plan.files.length > 0;
    if (written) await applyFiles(plan.files);
    const commit_command = written ? commitCommandFor(knowledge.workspace, plan.files) : null;
    return { ...plan, descriptor: knowledge.workspace.descriptor.file, written, commit_command };
  },
});
