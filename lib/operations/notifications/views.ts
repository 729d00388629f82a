import * as z from 'zod';
import type { Db } from '@/db/open';
import { findJob } from '@/db/queries/jobs';
import { allChannels, type ChannelRow, type DeliveryRow, latestDeliveries } from '@/db/queries/notifications';
import { attemptSchema, topicSchema } from '@/lib/engine/notifications/happening';
import { unknownName } from '@/lib/system/nearest';
import { jobKeyOf } from './deliver';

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

/** Without its URL and its secret. */
export const channelSchema = z.object({
  name: z.string(),
  kind: z.enum(['webhook', 'slack']),
  origin: z.string(),
  topics: z.array(topicSchema),
  paused: z.boolean(),
  created_at: z.string(),
  created_by: z.string(),
  last_delivery: deliverySchema.nullable(),
});
export type Channel = z.infer<typeof channelSchema>;

export function viewDelivery(db: Db, row: DeliveryRow): Delivery {
  return { ...row, next_try: (row.state === 'waiting' && findJob(db, jobKeyOf(row.id))?.runAt) || null };
}

export function viewChannel(db: Db, { name, kind, url, topics, paused, createdAt, createdBy }: ChannelRow): Channel {
  const [last] = latestDeliveries(db, { channel: name }, 1);
  return {
    ...{ name, kind, origin: new URL(url).origin, topics, paused, created_at: createdAt, created_by: createdBy },
    last_delivery: last ? viewDelivery(db, last) : null,
  };
}

/** It is audited, and echoed in errors, so a URL that is given in its place is turned away unread. */
export const channelName = z
  .string()
  .trim()
  .regex(/^[\p{L}\p{N}#][\p{L}\p{N} ._#-]{0,63}$/u, 'a channel\'s name has 1 to 64 letters, digits, spaces and "._#-"');

export function requireChannel(db: Db, name: string): ChannelRow {
  const channels = allChannels(db);
  const found = channels.find((channel) => channel.name === name);
  if (found) return found;
  throw unknownName(
    'channel',
    name,
    channels.map((channel) => channel.name),
  );
}
