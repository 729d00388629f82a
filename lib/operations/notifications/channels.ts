import * as z from 'zod';
import type { Db } from '@/db/open';
import { inTransaction } from '@/db/open';
import { dropLane } from '@/db/queries/jobs';
import { allChannels, type ChannelRow, dropChannel, latestDeliveries, putChannel } from '@/db/queries/notifications';
import { topicSchema } from '@/lib/engine/notifications/notification';
import { noInput } from '@/lib/operations/inputs';
import { defineOperation } from '@/lib/operations/operation';
import { MAY } from '@/lib/operations/roles';
import { newSigningSecret } from '@/lib/services/notifications';
import { DeckError } from '@/lib/system/errors';
import { LIMITS } from '@/lib/system/limits';
import { unknownName } from '@/lib/system/nearest';
import { deliverySchema, laneOf, viewDelivery } from './deliver';
import { markVerdictsNotified } from './watcher';

/** Without its URL and its secret. */
const channelSchema = z.object({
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

function viewChannel(db: Db, { name, kind, url, topics, paused, createdAt, createdBy }: ChannelRow): Channel {
  const [last] = latestDeliveries(db, { channel: name }, 1);
  return {
    name,
    kind,
    origin: new URL(url).origin,
    topics,
    paused,
    created_at: createdAt,
    created_by: createdBy,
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
  const names = channels.map((channel) => channel.name);
  throw unknownName('channel', name, names);
}

const adminOnly = { roles: MAY.administer, runs: 'records' } as const;

const topicsInput = z
  .array(z.enum(topicSchema.options, `a topic is one of ${topicSchema.options.join(', ')}`))
  .min(1, 'choose at least one')
  .transform((given) => topicSchema.options.filter((topic) => given.includes(topic)));

const urlInput = z
  .string()
  .trim()
  .max(LIMITS.channelUrlLength, `a URL has at most ${LIMITS.channelUrlLength} characters`)
  .refine((text) => /^https?:\/\/\S+$/i.test(text) && URL.canParse(text), {
    error: 'write a whole URL, which starts with https:// or http://',
    abort: true,
  })
  .refine((text) => !new URL(text).username && !new URL(text).password, 'leave the user and password out of it');

export const listChannels = defineOperation({
  ...adminOnly,
  name: 'notifications.list',
  summary: 'The channels that people are told in, without their URLs and secrets',
  action: 'see the channels',
  input: noInput,
  output: z.object({ channels: z.array(channelSchema) }),
  api: { route: 'GET /channels', about: 'As `deck notify list`.' },
  async run(context) {
    const db = await context.records();
    return { channels: allChannels(db).map((row) => viewChannel(db, row)) };
  },
});

export const addChannel = defineOperation({
  ...adminOnly,
  name: 'notifications.add',
  summary: "Add a webhook or a Slack channel. A webhook's signing secret is shown this once",
  action: 'add a channel',
  input: z.object({
    name: channelName,
    kind: channelSchema.shape.kind,
    url: urlInput,
    topics: topicsInput.default([...topicSchema.options]),
  }),
  output: channelSchema.extend({ secret: z.string().nullable() }),
  api: { route: 'POST /channels', about: 'As `deck notify add`.', body: ['name', 'kind', 'url', 'topics'] },
  audit: { intent: ({ name, kind, topics }) => ({ subject: name, detail: { kind, topics } }) },
  wording: {
    verb: ['add', 'added'],
    object: (act) => `the channel “${act.subject}”, for ${act.get('kind') === 'slack' ? 'Slack' : 'a webhook'}`,
  },
  async run(context, given) {
    const db = await context.records();
    if (allChannels(db).length === 0) markVerdictsNotified(db, context.knowledge);
    return inTransaction(db, () => {
      const channels = allChannels(db);
      if (channels.some(({ name }) => name === given.name))
        throw new DeckError('conflict', `A channel is named "${given.name}" already.`, 'Choose another name.');
      if (channels.length >= LIMITS.channels)
        throw new DeckError('refused', `There are ${LIMITS.channels} channels, which is the limit.`, 'Remove one.');
      const secret = given.kind === 'webhook' ? newSigningSecret() : null;
      const row = {
        ...given,
        secret,
        paused: false,
        createdAt: new Date().toISOString(),
        createdBy: context.actor.name,
      };
      putChannel(db, row);
      return { ...viewChannel(db, row), secret };
    });
  },
});

export const changeChannel = defineOperation({
  ...adminOnly,
  name: 'notifications.change',
  summary: "Change a channel's topics, or pause it. What happens during a pause is never told there",
  action: 'change a channel',
  input: z
    .object({ name: channelName, topics: topicsInput.optional(), paused: z.boolean().optional() })
    .refine(({ topics, paused }) => topics || paused !== undefined, 'give topics, or say whether it is paused'),
  output: channelSchema,
  api: { route: 'PATCH /channels/{name}', about: 'As `deck notify change`.', body: ['topics', 'paused'] },
  audit: {
    intent: ({ name, topics, paused }) => ({ subject: name, detail: { topics, paused, resumed: paused === false } }),
  },
  wording: {
    verb: ['set', 'set'],
    object(act) {
      const { get } = act;
      const changes = [
        get('paused') && 'pause',
        get('resumed') && 'resume',
        get('topics') && `tell of ${get('topics')}`,
      ];
      return `the channel “${act.subject}” to ${changes.filter(Boolean).join(', and to ')}`;
    },
  },
  async run(context, { name, topics, paused }) {
    const db = await context.records();
    return inTransaction(db, () => {
      const before = requireChannel(db, name);
      const row = { ...before, topics: topics ?? before.topics, paused: paused ?? before.paused };
      putChannel(db, row);
      return viewChannel(db, row);
    });
  },
});

export const removeChannel = defineOperation({
  ...adminOnly,
  name: 'notifications.remove',
  summary: 'Remove a channel, with its delivery log and what waits for it',
  action: 'remove a channel',
  input: z.object({ name: channelName }),
  output: z.object({ name: z.string() }),
  api: { route: 'DELETE /channels/{name}', about: 'As `deck notify remove`.' },
  audit: { intent: ({ name }) => ({ subject: name }) },
  wording: { verb: ['remove', 'removed'], object: ({ subject }) => `the channel “${subject}”` },
  async run(context, { name }) {
    const db = await context.records();
    inTransaction(db, () => {
      dropChannel(db, requireChannel(db, name).name);
      dropLane(db, laneOf(name));
    });
    return { name };
  },
});
