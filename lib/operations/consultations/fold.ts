import * as z from 'zod';
import { requireVersion } from '@/lib/engine/consultations/consultation';
import { foldKindSchema, foldRequestSchema, planFold } from '@/lib/engine/consultations/fold';
import { readPacks, teamPacks } from '@/lib/engine/packs/load';
import { ladderOf, readCatalog } from '@/lib/engine/packs/toggles';
import { defineOperation } from '@/lib/operations/operation';
import { MAY } from '@/lib/operations/roles';
import { ConsultationStore } from '@/lib/operations/shared/consultation-store';
import { intoInput, requireTargetPack } from '@/lib/operations/shared/target-pack';
import { DeckError } from '@/lib/system/errors';
import { applyFiles, unifiedDiff } from '@/lib/system/file-plan';
import { unique } from '@/lib/system/words';
import { consultationIdInput, quotedQuestion } from './show';

export const foldConsultation = defineOperation({
  name: 'ask.fold',
  summary: 'Write an answer into a pack as a rule, a toggle or a gate, so that nobody is asked again',
  roles: MAY.decide,
  action: 'fold an answer into a pack',
  runs: 'records',
  input: foldRequestSchema.extend({
    id: consultationIdInput,
    ...intoInput,
    again: z.boolean().default(false),
    dry_run: z.boolean().default(false),
    seen: z.number().int().optional(),
  }),
  output: z.object({
    id: z.string(),
    task: z.string().nullable(),
    kind: foldKindSchema,
    pack: z.string(),
    place: z.string(),
    file: z.string(),
    diff: z.string(),
    written: z.boolean(),
  }),
  api: {
    route: 'POST /questions/{id}/fold',
    about: 'As `deck ask fold`. `name` is `--gate-id`, and `into` is the name of a pack.',
    body: [
      'as',
      'into',
      'title',
      'name',
      'paths',
      'text',
      'command',
      'from_level',
      'values',
      'impact',
      'group',
      'default',
      'header',
      'again',
      'dry_run',
      'seen',
    ],
  },
  audit: {
    intent: ({ id, dry_run }) => (dry_run ? null : { subject: id }),
    outcome: ({ id, task, kind, pack, place }) => ({ id, task, kind, pack, place }),
  },
  wording: {
    verb: ['fold', 'folded'],
    object: (act) =>
      `${quotedQuestion(act)} into ${act.get('pack') || 'a pack'}${act.get('kind') ? ` as a ${act.get('kind')}` : ''}`,
    about: 'question',
  },
  async run(context, request) {
    if (request.as === 'gate' && context.actor.role !== 'admin') {
      throw new DeckError('forbidden', 'Only an admin writes a command into a pack.', 'Ask one, or fold it as a rule.');
    }
    const store = await ConsultationStore.of(context);
    const found = store.require(request.id);
    const { id, task, answer } = found;
    const [earlier] = found.folded;
    requireVersion(found, request.seen);
    if (answer === null || found.status === 'open')
      throw new DeckError('refused', 'It has no answer to fold.', `Answer it first: "deck ask resolve ${id} TEXT".`);
    if (earlier && !request.again) {
      throw new DeckError(
        'conflict',
        `It is folded already, as ${earlier.file} in ${earlier.pack}.`,
        'Add --again to fold it once more.',
      );
    }
    const pack = requireTargetPack(context, request);
    const { planned, place } = planFold(context.knowledge, { ...found, answer }, pack.dir, request);
    if (!request.dry_run) {
      await applyFiles([planned]);
      const fold = { kind: request.as, pack: pack.name, file: place, at: new Date().toISOString() };
      await store.update(found, (before) => ({ ...before, folded: [...before.folded, fold] }));
    }
    const diff = unifiedDiff(place.replace(/#.*/, ''), planned.before, planned.after);
    return { id, task, kind: request.as, pack: pack.name, place, file: planned.file, diff, written: !request.dry_run };
  },
});

const names = z.array(z.string());

export const listFoldChoices = defineOperation({
  name: 'ask.fold_choices',
  summary: 'The packs, toggle groups and levels that a fold can name',
  roles: MAY.read,
  runs: 'records',
  input: z.object({}),
  output: z.object({ packs: names, groups: names, levels: names }),
  run({ knowledge }) {
    const catalog = knowledge.part(readCatalog);
    const packs = unique(teamPacks(knowledge.part(readPacks).packs).map(({ name }) => name));
    return { packs, groups: [...catalog.groups.keys()], levels: [...ladderOf(catalog)] };
  },
});
