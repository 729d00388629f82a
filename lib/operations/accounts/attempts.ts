import { RateLimiterMemory } from 'rate-limiter-flexible';
import { DeckError } from '@/lib/system/errors';
import { LIMITS } from '@/lib/system/limits';
import { hashSecret } from '@/lib/system/secrets';
import { plural } from '@/lib/system/words';

// On globalThis because pages and routes are separate bundles in one process.
const shared = globalThis as { deckAttempts?: RateLimiterMemory };

export interface Attempt {
  account: string;
  /** Of its password. Wrong guesses at one password do not count against the next. */
  hash: string | null | undefined;
  address: string;
}

/** Narrowest first, so that one address cannot use up an account's tries and lock its owner out. */
function countsOf({ account, hash, address }: Attempt) {
  const who = hashSecret(`${account} ${hash}`);
  return [
    { key: `${who} ${address}`, most: LIMITS.signInFailures, what: 'for one account from one address' },
    { key: `from ${address}`, most: LIMITS.signInFailuresPerAddress, what: 'from one address' },
    { key: `for ${who}`, most: LIMITS.signInFailuresPerAccount, what: 'for one account' },
  ];
}

/** Runs the check of a password, unless too many have failed. A try counts from its start, so parallel ones do too. */
export async function withinRate(attempt: Attempt, isRight: () => Promise<boolean>): Promise<boolean> {
  shared.deckAttempts ??= new RateLimiterMemory({ points: 1, duration: LIMITS.signInWindowMinutes * 60 });
  const tries = shared.deckAttempts;
  const counted: string[] = [];
  async function giveBack(): Promise<void> {
    for (const key of counted) if ((await tries.reward(key)).consumedPoints <= 0) await tries.delete(key);
  }
  for (const { key, most, what } of countsOf(attempt)) {
    const { consumedPoints, msBeforeNext } = await tries.penalty(key);
    counted.push(key);
    if (consumedPoints <= most) continue;
    await giveBack();
    throw new DeckError(
      'refused',
      `The sign-in rate limit is reached: ${most} wrong passwords in ${LIMITS.signInWindowMinutes} minutes ${what}.`,
      `Try again in ${plural(Math.ceil(msBeforeNext / 60_000), 'minute')}, or ask an admin for a link.`,
    );
  }
  const right = await isRight();
  if (right) await giveBack();
  return right;
}
