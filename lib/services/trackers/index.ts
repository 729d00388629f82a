import {
  type ConfigOf,
  progressLabel,
  type TrackerConfig,
  type TrackerType,
} from '@/lib/engine/workspace/tracker-config';
import type { Environment } from '@/lib/system/environment';
import type { Adapter } from './adapter';
import { claim, release } from './holding';
import { findAccount, getTicket, listTickets, whoami } from './reading';
import type { Tracker } from './tracker';
import { close, create } from './writing';

type Connect<Type extends TrackerType> = (config: ConfigOf<Type>, env: Environment) => Adapter;

/** Loaded when used, so that a board of files pays for none of them. */
export const ADAPTERS: { [Type in TrackerType]: () => Promise<{ connect: Connect<Type> }> } = {
  gerrit: () => import('./gerrit/adapter'),
  github: () => import('./github/adapter'),
  gitlab: () => import('./gitlab/adapter'),
  jira: () => import('./jira/adapter'),
};

export async function openTracker(config: TrackerConfig, env: Environment): Promise<Tracker> {
  const connect = (await ADAPTERS[config.type]()).connect as Connect<TrackerType>;
  // An adapter for each call, so that no token outlives the call that needed it.
  const adapter = (): Adapter => connect(config, env);
  const abilities = adapter();
  const label = progressLabel(config);
  return {
    list: () => listTickets(adapter(), config.limit),
    get: (id) => getTicket(adapter(), id),
    whoami: () => whoami(adapter()),
    findAccount: (id, who) => findAccount(adapter(), id, who),
    claim: (id, account, replacing) => claim(adapter(), id, account, replacing, label),
    release: (id, accounts) => release(adapter(), id, accounts, label),
    ...(abilities.close && { close: (id) => close(adapter(), id) }),
    ...(abilities.create && { create: (draft) => create(adapter(), draft) }),
  };
}
