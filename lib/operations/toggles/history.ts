import * as z from 'zod';
import type { ChoiceRow } from '@/db/queries/choices';
import { heldSchema } from '@/lib/engine/toggles/entries';
import { byCursor } from '@/lib/operations/api';
import { defineOperation } from '@/lib/operations/operation';
import { MAY, signatureOf } from '@/lib/operations/roles';
import { addressSchema } from './place';

const noteSchema = addressSchema.extend({
  layer: z.string(),
  task: z.string().nullable().default(null),
  before: heldSchema,
  after: heldSchema,
  why: z.string().nullable().default(null),
});

const pastChangeSchema = noteSchema.extend({
  /** Its number, for `revert`. */
  change: z.number(),
  id: z.string(),
  who: z.string(),
  when: z.string(),
});
export type PastChange = z.output<typeof pastChangeSchema>;

export function pastChangeOf({ seq, subject, actor, role, at, detail }: ChoiceRow): PastChange {
  return { change: seq, id: subject, who: signatureOf({ name: actor, role }), when: at, ...noteSchema.parse(detail) };
}

export const toggleHistory = defineOperation({
  name: 'toggles.history',
  summary: 'Who changed which choice through deck, when and why, newest first',
  roles: MAY.read,
  runs: 'checkout',
  input: z.object({
    id: z.string().optional(),
    limit: z.number().int().min(1).max(500).default(20),
    before: z.number().int().optional(),
  }),
  /** Pass `next` as `before` for older changes. */
  output: z.object({ changes: z.array(pastChangeSchema), next: z.number().nullable() }),
  api: {
    route: 'GET /choices/history',
    about: 'As `deck toggle history`.',
    nextPage: byCursor(),
    query: ['id', 'limit', 'before'],
  },
  async run(context, { limit, ...filter }) {
    const { choiceChanges } = await import('@/db/queries/choices');
    const rows = choiceChanges(await context.records(), filter, limit + 1);
    const changes = rows.slice(0, limit).map(pastChangeOf);
    return { changes, next: rows.length > limit ? (changes.at(-1)?.change ?? null) : null };
  },
});
