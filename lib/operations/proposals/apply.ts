import path from 'node:path';
import * as z from 'zod';
import { confidenceSchema } from '@/lib/engine/advisors/run';
import { itemsOf, meetsConfidence, problemWithToggles } from '@/lib/engine/proposals/items';
import { planApply } from '@/lib/engine/proposals/plan';
import { readProposal } from '@/lib/engine/proposals/proposal';
import { requireDescriptor } from '@/lib/engine/workspace/workspace';
import { call } from '@/lib/operations/call';
import { askQuestion } from '@/lib/operations/consultations/new';
import { defineOperation } from '@/lib/operations/operation';
import { MAY } from '@/lib/operations/roles';
import { requireTargetPack } from '@/lib/operations/shared/target-pack';
import { DeckError } from '@/lib/system/errors';
import { applyFiles, unifiedDiff } from '@/lib/system/file-plan';
import { digest } from '@/lib/system/names';
import { unknownName } from '@/lib/system/nearest';
import { parseInput } from '@/lib/system/parse';
import { oneLine, unique } from '@/lib/system/words';
import { fileInput, proposalFile } from './show';

const names = z.array(z.string());

export const applyProposal = defineOperation({
  name: 'proposals.apply',
  summary: 'Add the chosen items of a proposal to the descriptor or a pack. Without `yes` it is a preview',
  roles: MAY.decide,
  action: 'apply a proposal',
  runs: 'checkout',
  input: z.object({
    ...fileInput,
    into: z.string().min(1).optional().describe('The pack, for a draft of a pack or of lessons.'),
    confidence: confidenceSchema.default('medium').describe('The weakest to apply, where no items are named.'),
    items: names.min(1, 'tick an item').optional().describe('Ids such as edge:1.'),
    yes: z.boolean().default(false),
    effect: z.string().optional().describe('From a preview. With it, another effect than that is refused.'),
  }),
  output: z.object({
    written: z.boolean(),
    applied: names,
    skipped: z.array(z.object({ id: z.string(), why: z.string() })),
    diff: z.string(),
    questions: z.array(z.object({ question: z.string(), id: z.string().nullable() })),
    effect: z.string(),
  }),
  api: {
    route: 'POST /proposals/{file}/apply',
    about: 'As `deck propose apply`. Gates need an admin.',
    body: ['into', 'confidence', 'items', 'yes', 'effect'],
  },
  audit: {
    intent: ({ file, yes }) => (yes ? { subject: path.basename(file, '.json') } : null),
    outcome: ({ applied }) => ({ applied }),
  },
  wording: {
    verb: ['apply', 'applied'],
    object: ({ get, subject }) => `${get('applied') || 'nothing'} of the proposal ${subject}`,
    about: ({ subject }) => ({ kind: 'proposal', id: subject }),
  },
  async run(context, input) {
    const { knowledge, actor } = context;
    const { into, or_path, yes } = input;
    requireDescriptor(knowledge.workspace);
    const file = proposalFile(context, input);
    const given = readProposal(file);
    if (given.kind === 'toggle')
      throw new DeckError(
        'refused',
        'deck writes no toggle from a draft.',
        'Copy what "deck propose show" prints into config/toggles.yaml of a pack.',
      );
    const unsound = given.kind === 'pack' && problemWithToggles(given.proposal);
    if (unsound)
      throw new DeckError(
        'refused',
        `${unsound} Nothing of this draft is applied.`,
        'Take that toggle out of the file, or draft again.',
        { file },
      );
    if (given.kind !== 'impacts' && !into)
      throw new DeckError('invalid_input', 'This draft needs a pack to go into.', 'Name one with --into.');
    const pack = given.kind !== 'impacts' && into ? requireTargetPack(context, { into, or_path }) : null;

    const all = itemsOf(given);
    const ids = all.map(({ id }) => id);
    const unknown = input.items?.find((id) => !ids.includes(id));
    if (unknown) throw unknownName('item', unknown, ids);
    const chosen = all.filter((item) =>
      input.items ? input.items.includes(item.id) : meetsConfidence(item, input.confidence),
    );
    if (yes && actor.role !== 'admin' && chosen.some(({ kind }) => kind === 'gate'))
      throw new DeckError(
        'forbidden',
        'Only an admin writes a command into a pack.',
        'Ask one, or leave the gates out.',
      );
    const plan = planApply(knowledge, chosen, pack?.dir ?? '');
    const drafts = plan.questions.map(({ options, ...rest }) => ({
      ...rest,
      options: unique(options.map((option) => oneLine(option).slice(0, 200))).filter(Boolean),
    }));
    // Before any write, so that a bad question leaves no half of the draft behind.
    for (const draft of drafts) parseInput(askQuestion.input, draft);
    const diff = plan.files
      .map(({ file, before, after }) => unifiedDiff(path.relative(knowledge.location.root, file), before, after))
      .join('');
    const effect = digest(JSON.stringify([diff, drafts]));
    if (yes && input.effect !== undefined && input.effect !== effect)
      throw new DeckError(
        'conflict',
        'This would now have another effect than its preview. Nothing was written.',
        'Preview it again.',
      );

    if (yes) await applyFiles(plan.files);
    const questions: { question: string; id: string | null }[] = [];
    for (const draft of drafts)
      questions.push({ question: draft.question, id: yes ? (await call(askQuestion, context, draft)).id : null });
    const below = input.items ? [] : all.filter((item) => !chosen.includes(item) && item.confidence !== null);
    const skipped = [
      ...plan.skipped,
      ...below.map(({ id, confidence }) => ({ id, why: `its confidence is ${confidence}` })),
    ];
    return { written: yes, applied: plan.applied, skipped, diff, questions, effect };
  },
});
