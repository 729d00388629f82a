import { hashPassword, verifyPassword } from 'better-auth/crypto';
import { RateLimiterMemory } from 'rate-limiter-flexible';
import * as z from 'zod';
import { type Db, inTransaction } from '@/db/open';
import {
  allPeople,
  type PersonRow,
  passwordHashOf,
  personById,
  replacePassword,
  spendSignInLink,
} from '@/db/queries/accounts';
import { auditIn } from '@/lib/operations/audit';
import { defineOperation } from '@/lib/operations/operation';
import { MAY } from '@/lib/operations/roles';
import { DeckError } from '@/lib/system/errors';
import { LIMITS } from '@/lib/system/limits';
import { parseInput } from '@/lib/system/parse';
import { hashSecret } from '@/lib/system/secrets';
import { plural } from '@/lib/system/words';
import { actorOf, isMachineOwner, personOf } from './person';

const PASSWORD_RULE = `a password has ${LIMITS.passwordLeast} to ${LIMITS.passwordMost} characters`;
const newPasswordSchema = z.object({
  password: z.string().min(LIMITS.passwordLeast, PASSWORD_RULE).max(LIMITS.passwordMost, PASSWORD_RULE),
});

/** Checked in place of a hash that is not there, so that the time taken does not tell who has an account. */
const NO_HASH = 'none:none';

async function isPasswordOf(db: Db, person: PersonRow | undefined, password: string): Promise<boolean> {
  if (password.length > LIMITS.passwordMost) return false;
  const hash = person && passwordHashOf(db, person.id);
  const matches = await verifyPassword({ hash: hash ?? NO_HASH, password });
  // A removal or a reset may have come while it was hashed.
  return matches && person !== undefined && passwordHashOf(db, person.id) === hash;
}

/** Whom an email and a password sign in. The refusal is the same whichever of them is wrong. */
export async function personWithPassword(
  db: Db,
  { email, password, address }: { email: string; password: string; address: string },
): Promise<PersonRow> {
  const account = email.trim().toLowerCase();
  const person = allPeople(db).find((each) => each.email === account && !each.removedAt);
  const hash = person && passwordHashOf(db, person.id);
  const right = await withRateLimit({ account, hash, address }, () => isPasswordOf(db, person, password));
  if (right && person) return person;
  const next = 'Try again. If you have forgotten it, ask an admin for a link.';
  throw new DeckError('unauthenticated', 'The email or the password is wrong.', next);
}

/** Spends an invitation or a reset on a password. A password that is refused leaves the link as it was. */
export async function choosePassword(db: Db, secret: string, given: string): Promise<PersonRow> {
  const hash = await hashPassword(parseInput(newPasswordSchema, { password: given }).password);
  return inTransaction(db, () => {
    const id = spendSignInLink(db, hashSecret(secret), ['invitation', 'reset']);
    const person = id && personById(db, id);
    if (!person) {
      throw new DeckError(
        'unauthenticated',
        'This link is used, expired or incomplete.',
        'Ask an admin for a new one.',
      );
    }
    replacePassword(db, person.id, hash);
    auditIn(db, { actor: actorOf(person) }, changePassword.name, { subject: person.name })('done', {});
    return person;
  });
}

export const changePassword = defineOperation({
  name: 'account.password',
  summary: 'Change your password. Your other sessions end; your tokens stay',
  roles: MAY.selfServe,
  action: 'change a password',
  runs: 'records',
  input: newPasswordSchema.extend({ current: z.string().default('') }),
  output: z.object({ name: z.string() }),
  api: { route: 'PUT /account/password', about: 'As `deck people password`.', body: ['current', 'password'] },
  form: true,
  audit: { intent: (_input, { actor }) => ({ subject: actor.name }) },
  wording: { verb: ['set', 'set'], object: () => 'a new password' },
  async run(context, { current, password }) {
    const [db, { actor }] = [await context.records(), context];
    const person = personOf(db, actor);
    if (isMachineOwner(person)) {
      const next = 'Run "deck sign-in" for a link, or invite the same name as an admin.';
      throw new DeckError('refused', "This machine's owner has no email to sign in with.", next);
    }
    const old = passwordHashOf(db, person.id);
    if (old) {
      const attempt = { account: person.email, hash: old, address: `signed in as ${person.id}` };
      if (!(await withRateLimit(attempt, () => isPasswordOf(db, person, current)))) {
        const next = 'Try again. If you have forgotten it, ask an admin for a link.';
        throw new DeckError('invalid_input', 'The current password is wrong.', next);
      }
    } else if (actor.token) {
      // A password would outlast the token, and may outrank it.
      throw new DeckError(
        'forbidden',
        'A token cannot set a first password.',
        'Set it in the dashboard, under Settings.',
      );
    }
    const hash = await hashPassword(password);
    inTransaction(db, () => replacePassword(db, personOf(db, actor).id, hash, actor.sessionId));
    return { name: person.name };
  },
});

// On globalThis because pages and routes are separate bundles in one process.
const shared = globalThis as { deckAttempts?: RateLimiterMemory };

interface SignInAttempt {
  account: string;
  /** Of its password. Wrong guesses at one password do not count against the next. */
  hash: string | null | undefined;
  address: string;
}

/** Narrowest first, so that one address cannot use up an account's tries and lock its owner out. */
function rateLimitsOf({ account, hash, address }: SignInAttempt) {
  const who = hashSecret(`${account} ${hash}`);
  return [
    { key: `${who} ${address}`, most: LIMITS.signInFailures, what: 'for one account from one address' },
    { key: `from ${address}`, most: LIMITS.signInFailuresPerAddress, what: 'from one address' },
    { key: `for ${who}`, most: LIMITS.signInFailuresPerAccount, what: 'for one account' },
  ];
}

/** Runs the check of a password, unless too many have failed. A try counts from its start, so parallel ones do too. */
async function withRateLimit(attempt: SignInAttempt, isRight: () => Promise<boolean>): Promise<boolean> {
  shared.deckAttempts ??= new RateLimiterMemory({ points: 1, duration: LIMITS.signInWindowMinutes * 60 });
  const tries = shared.deckAttempts;
  const counted: string[] = [];
  async function giveBack(): Promise<void> {
    for (const key of counted) if ((await tries.reward(key)).consumedPoints <= 0) await tries.delete(key);
  }
  for (const { key, most, what } of rateLimitsOf(attempt)) {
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
