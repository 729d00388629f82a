import { setTimeout as sleep } from 'node:timers/promises';
import type { Account, Ticket } from '@/lib/engine/board/ticket';
import { DeckError, isDeckError } from '@/lib/system/errors';
import { listOf } from '@/lib/system/words';
import { type Adapter, sameName } from './adapter';
import { needTicket } from './reading';
import { hasLabel, writeAndRead } from './writing';

const SETTLE_MS = { least: 100, most: 2000 };

const isAmong = (accounts: readonly Account[], { id }: Account): boolean =>
  accounts.some((one) => sameName(one.id, id));
const without = (accounts: readonly Account[], others: readonly Account[]): Account[] =>
  accounts.filter((one) => !isAmong(others, one));
const namesOf = (accounts: readonly Account[]): string => listOf(accounts.map(({ name }) => name));

/** No tracker assigns atomically, so a claim is read, write, read back. Those replaced leave only once it stands. */
export async function claim(
  adapter: Adapter,
  id: string,
  account: Account,
  replacing: readonly Account[],
  label: string | undefined,
): Promise<Ticket> {
  const started = performance.now();
  const before = await needTicket(adapter, id);
  const rivalsOn = ({ holders }: Ticket): Account[] => without(holders, [account, ...replacing]);
  if (rivalsOn(before).length > 0) throw heldBy(id, rivalsOn(before));

  let ticket = before;
  if (!isAmong(before.holders, account)) {
    const written = await writeAndRead(adapter, id, async () => {
      await adapter.assign(id, account);
      // A rival who also saw it free is about to overwrite this. Give that write the time that ours took.
      if (adapter.assignReplaces) await sleep(Math.min(SETTLE_MS.least + performance.now() - started, SETTLE_MS.most));
    });
    ticket = written.ticket;
    const rivals = rivalsOn(ticket);
    if (rivals.length > 0) {
      // Never a tie-break: the rival may have been told already that it won.
      await remove(adapter, ticket, [account]).catch((error: unknown) => {
        if (!isDeckError(error)) throw error;
        const message = `${namesOf(rivals)} claimed ${id} too, and the claim for ${account.name} was not undone.`;
        throw new DeckError(
          'conflict',
          `${message} ${error.message}`,
          `Take ${account.name} off ${id} on the tracker.`,
        );
      });
      throw heldBy(id, rivals);
    }
    if (!isAmong(ticket.holders, account)) {
      const [displaced] = without(before.holders, ticket.holders);
      if (displaced && adapter.assignReplaces) await adapter.assign(id, displaced);
      throw written.failure(`${adapter.connection.title} took the request, but did not give ${id} to ${account.name}.`);
    }
  }
  ticket = await remove(adapter, ticket, without(replacing, [account]));
  return label ? mark(adapter, ticket, label, true) : ticket;
}

export async function release(
  adapter: Adapter,
  id: string,
  accounts: readonly Account[],
  label: string | undefined,
): Promise<Ticket> {
  const ticket = await remove(adapter, await needTicket(adapter, id), accounts);
  return label && ticket.holders.length === 0 ? mark(adapter, ticket, label, false) : ticket;
}

function heldBy(id: string, holders: readonly Account[]): DeckError {
  return new DeckError('conflict', `${id} is held by ${namesOf(holders)}.`, 'Take another with: deck board next');
}

async function remove(adapter: Adapter, before: Ticket, accounts: readonly Account[]): Promise<Ticket> {
  const { id, holders } = before;
  const staying = without(holders, accounts);
  const leaving = without(holders, staying);
  if (leaving.length === 0) return before;
  const { ticket, failure } = await writeAndRead(adapter, id, () => adapter.unassign(id, leaving, staying));
  const stuck = leaving.filter((one) => isAmong(ticket.holders, one));
  if (stuck.length === 0) return ticket;
  throw failure(`${adapter.connection.title} took the request, but ${id} is still held by ${namesOf(stuck)}.`);
}

async function mark(adapter: Adapter, before: Ticket, label: string, present: boolean): Promise<Ticket> {
  const { id } = before;
  if (hasLabel(before, label) === present) return before;
  const spelled = before.labels.find((one) => sameName(one, label)) ?? label;
  try {
    const { ticket, failure } = await writeAndRead(adapter, id, () => adapter.setLabel(id, spelled, present));
    if (hasLabel(ticket, label) === present) return ticket;
    throw failure(`${adapter.connection.title} took the request and changed nothing.`);
  } catch (error) {
    if (!isDeckError(error)) throw error;
    const state = present ? `claimed, but lacks the label "${label}"` : `released, but keeps the label "${label}"`;
    throw new DeckError(error.code, `${id} is ${state}. ${error.message}`, error.next);
  }
}
