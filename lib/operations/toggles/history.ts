import * as z from 'zod';
import type { ChoiceRow } from '@/db/queries/toggles';
import { entryValueSchema, revisionOf } from '@/lib/engine/toggles/entries';
import { byCursor } from '@/lib/operations/api';
import { call } from '@/lib/operations/call';
import { defineOperation } from '@/lib/operations/operation';
import { MAY, signatureOf } from '@/lib/operations/roles';
import { DeckError } from '@/lib/system/errors';
import { layerAddressSchema } from './change';
import { choiceResultSchema, setToggle, unsetToggle } from './set';

const auditDetailSchema = layerAddressSchema.extend({
  layer: z.string(),
  task: z.string().nullable().default(null),
  before: entryValueSchema,
  after: entryValueSchema,
  why: z.string().nullable().default(null),
});

const pastChangeSchema = auditDetailSchema.extend({
  /** Its number, for `revert`. */
  change: z.number(),
  id: z.string(),
  who: z.string(),
  when: z.string(),
});
export type PastChange = z.output<typeof pastChangeSchema>;

export function pastChangeOf({ seq, subject, actor, role, at, detail }: ChoiceRow): PastChange {
  return {
    change: seq,
    id: subject,
    who: signatureOf({ name: actor, role }),
    when: at,
    ...auditDetailSchema.parse(detail),
  };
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
    const { choiceChanges } = await import('@/db/queries/toggles');
    const rows = choiceChanges(await context.records(), filter, limit + 1);
    const changes = rows.slice(0, limit).map(pastChangeOf);
    return { changes, next: rows.length > limit ? (changes.at(-1)?.change ?? null) : null };
  },
});

export const revertToggle = defineOperation({
  name: 'toggles.revert',
  summary: 'Put back the value and reason that a change replaced, unless the entry has changed again',
  roles: MAY.work,
  action: "revert a toggle's change",
  runs: 'checkout',
  input: z.object({ id: z.string(), change: z.number().int() }),
  output: choiceResultSchema,
  api: { route: 'POST /toggles/{id}/revert', about: 'As `deck toggle revert`.', body: ['change'] },
  async run(context, { id, change }) {
    const { choiceChanges } = await import('@/db/queries/toggles');
    const [row] = choiceChanges(await context.records(), { id, change }, 1);
    if (!row)
      throw new DeckError('not_found', `${id} has no change ${change}.`, `"deck toggle history ${id}" lists them.`);
    const { at, team, task, before, after } = pastChangeOf(row);
    const entry = { id, at, team, task: task ?? undefined, repo: null, seen: revisionOf(after) };
    if (before.value === null) return call(unsetToggle, context, { ...entry, why: `Reverts change ${change}.` });
    return call(setToggle, context, { ...entry, value: before.value, why: before.reason ?? undefined });
  },
});
