import * as z from 'zod';
import { clause } from '@/lib/engine/activity/wording';
import { canSetAside } from '@/lib/engine/hosting/troubles';
import { defineOperation } from '@/lib/operations/operation';
import { MAY } from '@/lib/operations/roles';
import { DeckError } from '@/lib/system/errors';
import { authorOf } from './message';
import { collectionSchema, describeCollection } from './status';
import { syncClone } from './sync';

export const fetchCollection = defineOperation({
  name: 'collection.fetch',
  summary: 'Have the team server fetch the collection now, and push the edits that wait',
  roles: MAY.sendEvidence,
  action: 'have the server fetch the collection',
  runs: 'records',
  input: z.object({}),
  output: collectionSchema,
  api: {
    route: 'POST /collection/fetch',
    about: "As `deck collection fetch`. The collection's own pipeline can call it after each push.",
  },
  form: true,
  async run(context) {
    await syncClone(context);
    return describeCollection(context);
  },
});

export const setAsideEdits = defineOperation({
  name: 'collection.set_aside',
  summary: "Move what stops the team server's clone to a branch, so that it follows the remote again",
  roles: MAY.decide,
  action: "set the server's edits aside",
  runs: 'records',
  input: z.object({}),
  output: collectionSchema,
  api: { route: 'POST /collection/set-aside', about: 'As `deck collection set-aside`.' },
  form: true,
  audit: { intent: () => ({ subject: 'collection' }), outcome: ({ aside }) => ({ branch: aside[0]?.branch }) },
  wording: {
    verb: ['set aside', 'set aside'],
    object: ({ get }) => `what the team server could not push${clause(', on the branch ', get('branch'))}`,
  },
  async run(context) {
    await syncClone(context, async (keeper) => {
      const { trouble } = keeper.ledger;
      if (!keeper.upstream || !canSetAside(trouble)) {
        await keeper.save();
        const message = `Nothing was set aside. ${trouble?.message ?? 'The clone agrees with its remote.'}`;
        throw new DeckError('refused', message, trouble?.next ?? '"deck collection" shows how it stands.');
      }
      await keeper.setAside(keeper.upstream, authorOf(context.actor));
      await keeper.sync();
    });
    return describeCollection(context);
  },
});
