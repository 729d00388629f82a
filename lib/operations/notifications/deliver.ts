import { randomUUID } from 'node:crypto';
import * as z from 'zod';
import { type Db, inTransaction } from '@/db/open';
import { emitEvent } from '@/db/queries/activity';
import { enqueueJob, findJob } from '@/db/queries/jobs';
import {
  addDelivery,
  allChannels,
  type ChannelRow,
  type DeliveryRow,
  findDelivery,
  isSuperseded,
  trimDeliveries,
  updateDelivery,
} from '@/db/queries/notifications';
import type { Notification } from '@/lib/engine/notifications/notification';
import { attemptSchema, topicSchema } from '@/lib/engine/notifications/notification';
import type { JobKind } from '@/lib/operations/shared/jobs';
import { postNotification, slackBody, webhookBody } from '@/lib/services/notifications';
import { LIMITS } from '@/lib/system/limits';

const [MINUTE, HOUR] = [60, 3600];
/** The seconds after each failed try. */
const BACKOFF = [5, MINUTE, 5 * MINUTE, 30 * MINUTE, 2 * HOUR, 6 * HOUR, 12 * HOUR];

export const jobKeyOf = (id: string): string => `delivery:${id}`;
export const laneOf = (channel: string): string => `channel:${channel}`;

/** Queues it for each channel that wants it. Call inside the transaction that marks it as told. */
export function notifyChannels(db: Db, notification: Notification): void {
  for (const channel of allChannels(db)) {
    const isNews = Date.parse(notification.at) >= Date.parse(channel.createdAt);
    if (isNews && !channel.paused && channel.topics.some((topic) => topic === notification.topic))
      queueDelivery(db, channel, notification);
  }
}

export function queueDelivery(db: Db, channel: ChannelRow, notification: Notification): DeliveryRow {
  const { topic, task, summary } = notification;
  const row = addDelivery(db, {
    id: `msg_${randomUUID().replaceAll('-', '')}`,
    channel: channel.name,
    topic,
    task,
    summary,
    body: channel.kind === 'slack' ? slackBody(notification) : webhookBody(notification),
    at: new Date().toISOString(),
    state: 'waiting',
    attempts: [],
  });
  scheduleDelivery(db, row);
  trimDeliveries(db, channel.name, LIMITS.deliveriesKept);
  return row;
}

export function scheduleDelivery(db: Db, { id, channel, topic }: DeliveryRow): void {
  // A test has no place in the channel's order, and so waits for nothing.
  const lane = topic === 'test' ? jobKeyOf(id) : laneOf(channel);
  enqueueJob(db, { kind: deliveryJob.name, key: jobKeyOf(id), lane, payload: id });
}

export const deliveryJob: JobKind = {
  name: 'delivery',
  async run(context, payload) {
    const db = await context.records();
    const row = findDelivery(db, z.string().parse(payload));
    const channel = allChannels(db).find(({ name }) => name === row?.channel);
    if (row?.state !== 'waiting' || !channel) return null;
    const note = (state: DeliveryRow['state'], attempts: DeliveryRow['attempts']): void =>
      inTransaction(db, () => {
        updateDelivery(db, row.id, { state, attempts });
        emitEvent(db, { kind: 'deliveries.changed', subject: row.id, task: null });
      });
    // A READY that arrived after its NOT READY would be the last word.
    if (isSuperseded(db, row)) {
      note('superseded', row.attempts);
      return null;
    }
    if (channel.paused && row.topic !== 'test') return { againInMs: MINUTE * 1000 };

    const { final, waitSeconds, ...attempt } = await postNotification(channel, row.id, row.body);
    const pause = attempt.error === null || final || row.topic === 'test' ? undefined : BACKOFF[row.attempts.length];
    note(attempt.error === null ? 'delivered' : pause ? 'waiting' : 'failed', [...row.attempts, attempt]);
    return pause ? { againInMs: 1000 * Math.max(pause, Math.min(waitSeconds, HOUR)) } : null;
  },
};

export const deliverySchema = z.object({
  id: z.string(),
  channel: z.string(),
  topic: z.enum([...topicSchema.options, 'test']),
  task: z.string().nullable(),
  summary: z.string(),
  at: z.string(),
  /** `superseded`: a later verdict of the task came before this one could be delivered. */
  state: z.enum(['waiting', 'delivered', 'failed', 'superseded']),
  attempts: z.array(attemptSchema),
  next_try: z.string().nullable(),
});
export type Delivery = z.infer<typeof deliverySchema>;

export function viewDelivery(db: Db, row: DeliveryRow): Delivery {
  return { ...row, next_try: (row.state === 'waiting' && findJob(db, jobKeyOf(row.id))?.runAt) || null };
}
