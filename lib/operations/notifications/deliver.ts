import { randomUUID } from 'node:crypto';
import * as z from 'zod';
import { type Db, inTransaction } from '@/db/open';
import { emitEvent } from '@/db/queries/events';
import { enqueueJob } from '@/db/queries/jobs';
import {
  addDelivery,
  allChannels,
  type ChannelRow,
  type DeliveryRow,
  findDelivery,
  isOvertaken,
  trimDeliveries,
  updateDelivery,
} from '@/db/queries/notifications';
import type { Happening } from '@/lib/engine/notifications/happening';
import type { JobKind } from '@/lib/operations/shared/jobs';
import { slackBody, webhookBody } from '@/lib/services/notifications/bodies';
import { post } from '@/lib/services/notifications/post';
import { LIMITS } from '@/lib/system/limits';

const [MINUTE, HOUR] = [60, 3600];
/** The seconds after each failed try. */
const BACKOFF = [5, MINUTE, 5 * MINUTE, 30 * MINUTE, 2 * HOUR, 6 * HOUR, 12 * HOUR];

export const jobKeyOf = (id: string): string => `delivery:${id}`;
export const laneOf = (channel: string): string => `channel:${channel}`;

/** Queues it for each channel that wants it. Call inside the transaction that marks it as told. */
export function tell(db: Db, happening: Happening): void {
  for (const channel of allChannels(db)) {
    const isNews = Date.parse(happening.at) >= Date.parse(channel.createdAt);
    if (isNews && !channel.paused && channel.topics.some((topic) => topic === happening.topic))
      queue(db, channel, happening);
  }
}

export function queue(db: Db, channel: ChannelRow, happening: Happening): DeliveryRow {
  const { topic, task, summary } = happening;
  const row = addDelivery(db, {
    id: `msg_${randomUUID().replaceAll('-', '')}`,
    channel: channel.name,
    topic,
    task,
    summary,
    body: channel.kind === 'slack' ? slackBody(happening) : webhookBody(happening),
    at: new Date().toISOString(),
    state: 'waiting',
    attempts: [],
  });
  schedule(db, row);
  trimDeliveries(db, channel.name, LIMITS.deliveriesKept);
  return row;
}

export function schedule(db: Db, { id, channel, topic }: DeliveryRow): void {
  // A test has no place in the channel's order, and so waits for nothing.
  const lane = topic === 'test' ? jobKeyOf(id) : laneOf(channel);
  enqueueJob(db, { kind: delivery.name, key: jobKeyOf(id), lane, payload: id });
}

export const delivery: JobKind = {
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
    if (isOvertaken(db, row)) {
      note('superseded', row.attempts);
      return null;
    }
    if (channel.paused && row.topic !== 'test') return { againInMs: MINUTE * 1000 };

    const { final, waitSeconds, ...attempt } = await post(channel, row.id, row.body);
    const pause = attempt.error === null || final || row.topic === 'test' ? undefined : BACKOFF[row.attempts.length];
    note(attempt.error === null ? 'delivered' : pause ? 'waiting' : 'failed', [...row.attempts, attempt]);
    return pause ? { againInMs: 1000 * Math.max(pause, Math.min(waitSeconds, HOUR)) } : null;
  },
};
