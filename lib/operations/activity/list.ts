import * as z from 'zod';
import { auditFacets, pageOfActs } from '@/db/queries/activity';
import type { Wording } from '@/lib/engine/activity/wording';
import { activityEntryOf, activityEntrySchema, kindOf } from '@/lib/engine/activity/wording';
import { byCursor } from '@/lib/operations/api';
import { taskInput } from '@/lib/operations/inputs';
import { defineOperation, operationsIn } from '@/lib/operations/operation';
import { MAY } from '@/lib/operations/roles';
import { unknownName } from '@/lib/system/nearest';
import { unique } from '@/lib/system/words';
import { MODULES } from './modules';

/** By the name in the audit trail. Two things are recorded that nobody calls. */
export const WORDINGS: ReadonlyMap<string, Wording> = new Map<string, Wording>([
  ...operationsIn(MODULES).flatMap(({ name, wording }) => (wording ? [[name, wording] as const] : [])),
  ['account.join', { verb: ['join', 'joined'], object: () => 'the team' }],
  [
    'state.remove_logs',
    { verb: ['remove', 'removed'], object: ({ get, subject }) => `${get('logs') || 'the logs'} older than ${subject}` },
  ],
]);

export const activityFilter = z.object({
  person: z.string().trim().min(1).optional(),
  task: taskInput.optional(),
  kind: z.string().min(1).optional(),
  limit: z.coerce.number().int().min(1).max(200).default(50),
});

export const listActivity = defineOperation({
  name: 'activity.list',
  summary: 'Who did what, newest first',
  roles: MAY.read,
  runs: 'records',
  input: activityFilter.extend({ before: z.coerce.number().int().min(1).optional() }),
  output: z.object({
    entries: z.array(activityEntrySchema),
    /** The `before` of the following page. */
    next: z.number().nullable(),
    /** What the whole trail holds, to filter by. */
    people: z.array(z.string()),
    kinds: z.array(z.string()),
  }),
  api: {
    route: 'GET /activity',
    about: 'As `deck activity`.',
    nextPage: byCursor(),
    query: ['person', 'task', 'kind', 'before', 'limit'],
  },
  async run(context, { kind, limit, ...filter }) {
    const db = await context.records();
    const { operations, people } = auditFacets(db);
    const known = unique([...WORDINGS.keys(), ...operations].map(kindOf));
    if (kind && !known.includes(kind)) throw unknownName('kind', kind, known);
    const ofKind = kind ? operations.filter((name) => kindOf(name) === kind) : undefined;
    const { acts, next } = pageOfActs(db, { ...filter, operations: ofKind }, limit);
    const entries = acts.map((act) => activityEntryOf(act, WORDINGS.get(act.operation)));
    return { entries, next, people, kinds: unique(operations.map(kindOf)).sort() };
  },
});
