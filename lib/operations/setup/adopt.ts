import * as z from 'zod';
import { planAdoption } from '@/lib/engine/setup/adoption';
import { applySetup } from '@/lib/engine/setup/new-collection';
import type { Context } from '@/lib/operations/context';
import { defineOperation } from '@/lib/operations/operation';
import { MAY } from '@/lib/operations/roles';
import { DeckError } from '@/lib/system/errors';

export function requireOwnCheckouts({ knowledge }: Context): void {
  if (!knowledge.location.hosted) return;
  throw new DeckError(
    'refused',
    'A team server has no checkouts, and runs no gate.',
    'Run "deck serve" where the repositories are.',
  );
}

export const adoptWorkspace = defineOperation({
  name: 'workspace.adopt',
  summary: 'Choose the repositories at this root, and start or join the collection that describes them',
  roles: MAY.administer,
  action: 'set up the workspace',
  runs: 'checkout',
  input: z.object({
    collection: z.string().trim().min(1, 'name a folder'),
    /** By default, those that are offered with a tick. */
    repos: z.array(z.string()).min(1, 'tick one at least').optional(),
  }),
  output: z.object({
    /** The new collection, if it was made a git repository. */
    new_repository: z.string().nullable(),
    /** The collection described them already, and may list more. */
    joined: z.boolean(),
    repos: z.array(z.string()),
  }),
  audit: { intent: ({ collection }) => ({ subject: collection }) },
  wording: {
    verb: ['set', 'set'],
    object: ({ subject }) => `up the workspace, with its collection in ${subject}`,
  },
  async run(context, request) {
    requireOwnCheckouts(context);
    const { files, ...plan } = await planAdoption(context.knowledge, request);
    return { ...plan, new_repository: await applySetup(context.env, files, context.knowledge.warnings) };
  },
});
