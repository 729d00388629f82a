import type { Account, Ticket } from '@/lib/engine/board/ticket';
import { isIdOf } from '@/lib/engine/workspace/tracker-config';
import { DeckError } from '@/lib/system/errors';
import { LIMITS } from '@/lib/system/limits';
import { listOf } from '@/lib/system/words';
import { type Adapter, sameName } from './adapter';
import type { Tracker } from './tracker';

export async function listTickets(adapter: Adapter, limit: number = LIMITS.trackerItems): ReturnType<Tracker['list']> {
  // By id: an item that changes during the read can show on two pages.
  const found = new Map<string, Ticket>();
  let partial = false;
  let idlePages = 0;
  for await (const page of adapter.pages()) {
    const known = found.size;
    for (const ticket of page.tickets) found.set(ticket.id, ticket);
    idlePages = found.size > known ? 0 : idlePages + 1;
    const isCut = found.size > limit || (page.more && idlePages >= LIMITS.trackerIdlePages);
    partial ||= isCut || page.partial === true;
    if (isCut) break;
  }
  return { tickets: [...found.values()].slice(0, limit), partial };
}

export async function getTicket(adapter: Adapter, id: string): Promise<Ticket | null> {
  // An id becomes part of a URL.
  if (!isIdOf(adapter.connection.service.token.type, id)) return null;
  const ticket = await adapter.get(id);
  if (!ticket) await adapter.checkVisible(id);
  if (ticket && ticket.id !== id) {
    throw new DeckError('conflict', `${id} has moved to ${ticket.url ?? ticket.id}.`, 'Work on it under its new id.');
  }
  return ticket;
}

export async function needTicket(adapter: Adapter, id: string): Promise<Ticket> {
  const ticket = await getTicket(adapter, id);
  if (ticket) return ticket;
  throw new DeckError('not_found', `${adapter.connection.title} has no ${id}.`, 'See the ids with: deck board list');
}

export async function whoami(adapter: Adapter): ReturnType<Tracker['whoami']> {
  const tokenOrigin = await adapter.connection.tokenOrigin();
  return { account: tokenOrigin ? await adapter.me() : null, tokenOrigin };
}

export async function findAccount(adapter: Adapter, id: string, typed: string): Promise<Account> {
  const who = typed.trim().replace(/^@/, '');
  const { title } = adapter.connection;
  const { holders } = await needTicket(adapter, id);
  const named = who ? await adapter.accountsNamed(id, who) : [];
  // Somebody who has left can no longer be looked up, but can still be released.
  const accounts = named.length > 0 ? named : holders.filter((one) => one.id === who || sameName(one.name, who));
  const [account, second] = accounts;
  if (!account) {
    const next = 'Give the name that they sign in with, and check that they have access to the project.';
    throw new DeckError('invalid_input', `${title} knows no "${who}" who can hold ${id}.`, next);
  }
  if (second) {
    const all = listOf(accounts.map((one) => `${one.name} (${one.id})`));
    throw new DeckError('invalid_input', `On ${title}, "${who}" could be ${all}.`, 'Give the id in brackets.');
  }
  return account;
}
