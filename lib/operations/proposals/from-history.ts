import * as z from 'zod';
import { reposToLink } from '@/lib/engine/proposals/briefs';
import { HISTORY } from '@/lib/engine/proposals/drafts';
import { impactsFromHistory } from '@/lib/engine/proposals/from-history';
import { keepProposal } from '@/lib/engine/proposals/store';
import { defineOperation } from '@/lib/operations/operation';
import { MAY } from '@/lib/operations/roles';
import { DeckError } from '@/lib/system/errors';
import { describeProposal, shownProposalSchema } from './show';

export const proposeFromHistory = defineOperation({
  name: 'proposals.from_history',
  summary: 'Propose edges between repositories that keep changing together. It calls no model',
  roles: MAY.work,
  action: 'look for edges in the history',
  runs: 'checkout',
  input: z.object({ repos: z.array(z.string()).default([]) }),
  output: shownProposalSchema,
  api: { route: 'POST /proposals', about: 'As `deck propose impacts --from-history`.', body: ['repos'] },
  audit: { intent: () => ({ subject: 'impacts' }), outcome: ({ name }) => ({ name }) },
  wording: {
    verb: ['look', 'looked'],
    object: () => 'for edges in the history of commits',
    about: 'proposal',
  },
  async run(context, { repos }) {
    const { knowledge } = context;
    if (knowledge.location.hosted)
      throw new DeckError(
        'refused',
        'A team server has no checkouts, and so no history.',
        'Run "deck propose impacts --from-history" on a laptop.',
      );
    const proposal = await impactsFromHistory(knowledge, reposToLink(knowledge, repos));
    const envelope = { at: new Date().toISOString(), cost: null, prompt: null, by: HISTORY, run: null };
    return describeProposal(
      context,
      await keepProposal(knowledge.location.stateDir, { kind: 'impacts', ...envelope, proposal }),
    );
  },
});
