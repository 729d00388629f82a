import type { Account, Ticket } from '@/lib/engine/board/ticket';

/**
 * What deck asks of a tracker. Every failure is a DeckError that holds no token, and no failure is an empty answer.
 * Each write returns the ticket as read back afterwards, and throws when that does not show the write.
 */
export interface Tracker {
  /** Every page of the source's filter. `partial` when the ceiling cut it short. */
  list(): Promise<{ tickets: Ticket[]; partial: boolean }>;
  /** One ticket, inside the filter or not. Null only when the tracker is sure that there is none. */
  get(id: string): Promise<Ticket | null>;
  /** Whose token it is, and where the token came from. `account` is null when the token has no person. */
  whoami(): Promise<{ account: Account | null; tokenOrigin: string | null }>;
  /** The one account that a name stands for on this ticket. */
  findAccount(id: string, who: string): Promise<Account>;
  /** Makes the account the only holder, in place of `replacing`. Loses, and undoes its write, to a claim that raced it. */
  claim(id: string, account: Account, replacing: readonly Account[]): Promise<Ticket>;
  release(id: string, accounts: readonly Account[]): Promise<Ticket>;
  /** Absent where the service has no such thing. */
  close?(id: string): Promise<Ticket>;
  create?(draft: { title: string; body: string; labels: string[] }): Promise<Ticket>;
}
