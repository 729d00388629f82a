import { setTimeout as sleep } from 'node:timers/promises';
import * as z from 'zod';
import { type Db, inTransaction } from '@/db/open';
import {
  type DeliveryRow,
  findDelivery,
  isSuperseded,
  latestDeliveries,
  updateDelivery,
} from '@/db/queries/notifications';
import type { ActDetails } from '@/lib/engine/activity/wording';
import { byCursor } from '@/lib/operations/api';
import type { Context } from '@/lib/operations/context';
import { defineOperation } from '@/lib/operations/operation';
import { MAY } from '@/lib/operations/roles';
import { startJob } from '@/lib/operations/shared/jobs';
import { DeckError } from '@/lib/system/errors';
import { LIMITS } from '@/lib/system/limits';
import { runningAddress } from '@/lib/system/server-address';
import { channelName, requireChannel } from './channels';
import {
  type Delivery,
  deliveryJob,
  deliverySchema,
  jobKeyOf,
  queueDelivery,
  scheduleDelivery,
  viewDelivery,
} from './deliver';

const POLL_MS = 50;
const adminOnly = { roles: MAY.administer, runs: 'records' } as const;

const outcome = ({ channel, state }: Delivery): Record<string, unknown> => ({ channel, state });

export const listDeliveries = defineOperation({
  ...adminOnly,
  name: 'notifications.deliveries',
  summary: 'The delivery log, newest first',
  action: 'see the deliveries',
  input: z.object({
    channel: channelName.optional(),
    state: deliverySchema.shape.state.optional(),
    before: z.coerce.number().int().positive().optional(),
    limit: z.coerce.number().int().min(1).max(200).default(25),
  }),
  output: z.object({ deliveries: z.array(deliverySchema), next: z.number().nullable() }),
  api: {
    route: 'GET /deliveries',
    about: 'As `deck notify log`.',
    query: ['channel', 'state', 'before', 'limit'],
    nextPage: byCursor(),
  },
  async run(context, { limit, ...filter }) {
    const db = await context.records();
    if (filter.channel) requireChannel(db, filter.channel);
    const rows = latestDeliveries(db, filter, limit + 1);
    const page = rows.slice(0, limit);
    return {
      deliveries: page.map((row) => viewDelivery(db, row)),
      next: rows.length > limit ? (page.at(-1)?.seq ?? null) : null,
    };
  },
});

const unlessDelivered = ({ get }: ActDetails): string =>
  ['', 'delivered'].includes(get('state')) ? '' : '; it was not delivered';

export const testChannel = defineOperation({
  ...adminOnly,
  name: 'notifications.test',
  summary: 'Send a test message now, once',
  action: 'send a test message',
  input: z.object({ name: channelName }),
  output: deliverySchema,
  api: {
    route: 'POST /channels/{name}/test',
    about: 'As `deck notify test`. A failure is still a `200`, so read `state`.',
  },
  audit: { intent: ({ name }) => ({ subject: name }), outcome },
  wording: { verb: ['test', 'tested'], object: (act) => `the channel “${act.subject}”${unlessDelivered(act)}` },
  async run(context, { name }) {
    const db = await context.records();
    const test = {
      topic: 'test' as const,
      at: new Date().toISOString(),
      task: null,
      summary: `${context.actor.name} sent a test from deck`,
      lines: [`The channel “${name}” works.`],
      url: runningAddress(context.knowledge.location.stateDir),
      data: { channel: name },
    };
    return tryNow(db, context, () => queueDelivery(db, requireChannel(db, name), test));
  },
});

export const retryDelivery = defineOperation({
  ...adminOnly,
  name: 'notifications.retry',
  summary: 'Try a failed or waiting delivery again, now',
  action: 'retry a delivery',
  input: z.object({
    id: z
      .string()
      .trim()
      .regex(/^msg_\w{1,64}$/, 'the id of a delivery starts with msg_'),
  }),
  output: deliverySchema,
  api: {
    route: 'POST /deliveries/{id}/retry',
    about: 'As `deck notify retry`. A failure is still a `200`, so read `state`.',
  },
  form: true,
  audit: { intent: ({ id }) => ({ subject: id }), outcome },
  wording: { verb: ['retry', 'retried'], object: (act) => `the delivery ${act.subject}${unlessDelivered(act)}` },
  async run(context, { id }) {
    const db = await context.records();
    return tryNow(db, context, () => {
      const row = findDelivery(db, id);
      if (!row) throw new DeckError('not_found', `There is no delivery ${id}.`, '"deck notify log" lists them.');
      if (row.state === 'delivered')
        throw new DeckError('conflict', 'It has been delivered.', 'There is nothing to do.');
      if (isSuperseded(db, row))
        throw new DeckError('conflict', `The verdict of ${row.task} has changed since.`, 'Retry its latest delivery.');
      if (requireChannel(db, row.channel).paused && row.topic !== 'test')
        throw new DeckError('refused', `The channel "${row.channel}" is paused.`, 'Resume it first.');
      updateDelivery(db, id, { state: 'waiting' });
      scheduleDelivery(db, row);
      return row;
    });
  },
});

/**
 * Waits for one try, so that the caller sees its outcome. This process makes it, unless a server takes the job first.
 * Behind a channel that stays busy, it is left to the server.
 */
async function tryNow(db: Db, context: Context, makeDue: () => DeliveryRow): Promise<Delivery> {
  const before = inTransaction(db, makeDue);
  const now = (): DeliveryRow => findDelivery(db, before.id) ?? { ...before, state: 'superseded' };
  const isUntried = ({ state, attempts }: DeliveryRow): boolean =>
    state === 'waiting' && attempts.length === before.attempts.length;
  // Long enough for another process's try, and short enough for a team server's reply after one of its own.
  const deadline = Date.now() + 1.5 * LIMITS.deliverySeconds * 1000;
  while (isUntried(now()) && Date.now() < deadline && !context.signal?.aborted) {
    // A job that had just given up when this began has taken the new one's place with it.
    inTransaction(db, () => isUntried(now()) && scheduleDelivery(db, before));
    await startJob(db, () => context, [deliveryJob], jobKeyOf(before.id));
    if (isUntried(now())) await sleep(POLL_MS);
  }
  return viewDelivery(db, now());
}
