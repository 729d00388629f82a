import * as z from 'zod';
import { inTransaction } from '@/db/open';
import { type Shown, shownSchema } from '@/lib/engine/consultations/consultation';
import { draftSchema, fieldsOf } from '@/lib/engine/consultations/draft';
import { teammateNamed } from '@/lib/operations/accounts/teammate';
import { taskInput } from '@/lib/operations/inputs';
import { defineOperation } from '@/lib/operations/operation';
import { MAY } from '@/lib/operations/roles';
import { Consultations, LOCAL } from '@/lib/operations/shared/consultations';
import { collectProblem } from '@/lib/system/problems';
import { requireInFlight } from './blocking';
import { findSettled, matchesSchema } from './search';

const MATCHES_SHOWN = 5;
/** Signs count: "C++" is not "C#", nor "> 5" "< 5". */
const wordsOf = (text: string): string =>
  text
    .normalize('NFKC')
    .toLowerCase()
    .replace(/[?!.,؟](?=\s|$)/g, ' ')
    .replace(/\s+/g, ' ')
    .trim();

export const askQuestion = defineOperation({
  name: 'ask.new',
  summary: 'Write a question down for a person, and show what may have settled it already',
  roles: MAY.work,
  action: 'ask a question',
  runs: 'records',
  needsTask: ({ task, late }) => (late ? undefined : task),
  input: draftSchema.extend({
    task: taskInput.optional(),
    again: z.boolean().default(false),
    /** When it was asked, which gives its id. Sent twice with one time, it is filed once. */
    asked_at: z.iso.datetime().optional(),
    /** It was filed while the team server was out of reach, so it is kept whatever it names. */
    late: z.boolean().default(false),
  }),
  /** `already`: the same question was there, so that one is returned and none was filed. */
  output: shownSchema.extend({ already: z.boolean(), ...matchesSchema.shape }),
  api: {
    route: 'POST /questions',
    about: 'As `deck ask new`.',
    body: [
      'question',
      'task',
      'context',
      'decision',
      'owner',
      'options',
      'recommendation',
      'why',
      'weight',
      'affects',
      'again',
    ],
  },
  audit: {
    intent: ({ task, question }) => ({ task, subject: question.slice(0, 200) }),
    outcome: ({ id, weight, already }) => ({ id, weight, already }),
  },
  wording: { verb: ['ask', 'asked'], object: ({ subject }) => `“${subject}”`, about: 'question' },
  async run(context, { task, again, asked_at, late, ...draft }) {
    const [db, store] = [await context.records(), await Consultations.of(context)];
    const ownerOf = (who: string): string => teammateNamed(context, db, who);
    const named = draft.owner;
    const owner = named && (late ? (collectProblem([], () => ownerOf(named)) ?? undefined) : ownerOf(named));
    const fields = { ...fieldsOf({ ...draft, owner }, 'design'), task: task ?? null, ...(asked_at && { asked_at }) };
    if (fields.weight === 'blocking' && !late) await requireInFlight(context, fields.task);
    // A person's published answer is the team's. An open question serves only its own task, and must block no less.
    const serves = (earlier: Shown): boolean =>
      earlier.status === 'resolved'
        ? earlier.task === fields.task || (earlier._origin !== LOCAL && earlier.state === 'answered')
        : earlier.task === fields.task && (earlier.weight === 'blocking' || fields.weight !== 'blocking');
    const filed = inTransaction(db, () => {
      const same = store
        .all()
        .filter((earlier) => earlier.kind === 'question' && wordsOf(earlier.question) === wordsOf(draft.question));
      const resent = same.find((earlier) => earlier.asked_at === asked_at && earlier.asked_by === context.actor.name);
      const twin = resent ?? (again ? undefined : same.find(serves));
      return { ...(twin ?? store.add(context, fields)), already: twin !== undefined };
    });
    return {
      ...filed,
      ...findSettled(context, store, { query: draft.question, task, except: filed.id, limit: MATCHES_SHOWN }),
    };
  },
});
