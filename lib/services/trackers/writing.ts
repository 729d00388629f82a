import type { Ticket } from '@/lib/engine/board/ticket';
import { isFateUnknown } from '@/lib/services/http/failure';
import { DeckError, isDeckError } from '@/lib/system/errors';
import { listOf } from '@/lib/system/words';
import { type Adapter, type Draft, sameName } from './adapter';
import { needTicket } from './reading';

export interface ReadBack {
  ticket: Ticket;
  /** The error to throw if the ticket does not show the write. */
  failure(message: string): DeckError;
}

export const hasLabel = (ticket: Ticket, label: string): boolean => ticket.labels.some((one) => sameName(one, label));

/** Writes, then reads the ticket. When the write's answer is lost, the ticket tells what became of it. */
export async function writeAndRead(adapter: Adapter, id: string, write: () => Promise<unknown>): Promise<ReadBack> {
  let lost: DeckError | undefined;
  try {
    await write();
  } catch (error) {
    if (!isFateUnknown(error)) throw error;
    lost = error;
  }
  const ticket = await readBack(adapter, id, `The change to ${id} was sent`);
  const next = `Check that the token may edit ${id}, and that those named have access to the project.`;
  return { ticket, failure: (message) => lost ?? new DeckError('refused', message, next) };
}

export async function close(adapter: Adapter, id: string): Promise<Ticket> {
  const before = await needTicket(adapter, id);
  if (before.done) return before;
  const { ticket, failure } = await writeAndRead(adapter, id, async () => adapter.close?.(before));
  if (!ticket.done) throw failure(`${adapter.connection.title} took the request, but ${id} is still open.`);
  return ticket;
}

export async function create(adapter: Adapter, draft: Draft): Promise<Ticket> {
  if (!adapter.create) throw new Error('This adapter cannot create.');
  const id = await adapter.create(draft).catch((error: unknown) => {
    if (!isFateUnknown(error)) throw error;
    const message = `${error.message} The item may have been created, so deck did not send it again.`;
    throw new DeckError('unavailable', message, 'Look for its title on the tracker before you create it again.');
  });
  const ticket = await readBack(adapter, id, `${id} was created`);
  const dropped = draft.labels.filter((label) => !hasLabel(ticket, label));
  if (dropped.length > 0) {
    const message = `${id} was created, but ${adapter.connection.title} left out the labels: ${listOf(dropped)}.`;
    throw new DeckError('refused', message, `Do not create it again. Add them at ${ticket.url ?? id}`);
  }
  return ticket;
}

async function readBack(adapter: Adapter, id: string, done: string): Promise<Ticket> {
  try {
    return await needTicket(adapter, id);
  } catch (error) {
    if (!isDeckError(error)) throw error;
    const message = `${done}, but could not be read back. ${error.message}`;
    throw new DeckError('unavailable', message, `Look at ${id} on the tracker before you try again.`);
  }
}
