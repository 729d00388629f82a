import { randomBytes } from 'node:crypto';
import * as z from 'zod';
import { type Db, inTransaction } from '@/db/open';
import {
  allPeople,
  allTokens,
  markTokenRevoked,
  markTokenUsed,
  type PersonRow,
  saveToken,
  type TokenRow,
  tokenByHash,
} from '@/db/queries/accounts';
import { clause } from '@/lib/engine/activity/wording';
import { noInput } from '@/lib/operations/inputs';
import { defineOperation } from '@/lib/operations/operation';
import { type Actor, covers, MAY, type Role, roleSchema } from '@/lib/operations/roles';
import { DeckError } from '@/lib/system/errors';
import { LIMITS } from '@/lib/system/limits';
import { unknownName } from '@/lib/system/nearest';
import { hashSecret, newSecret } from '@/lib/system/secrets';
import { unique } from '@/lib/system/words';
import { credentialStatus, daysInput, inDays } from './lifetime';
import { actorOf, nameIn, nameKey, personOf, requireNoReadingToken, requirePerson, roleOf, whoInput } from './person';

export const DEFAULT_TOKEN_DAYS = 90;

const tokenSchema = z.object({
  id: z.string(),
  name: z.string(),
  role: z.string(),
  /** Lower than `role` while its owner's is. */
  present_role: z.string().nullable(),
  owner: z.string(),
  status: z.enum(['active', 'suspended', 'expired', 'revoked']),
  created_at: z.string(),
  expires_at: z.string(),
  revoked_at: z.string().nullable(),
  /** To the hour. */
  used_at: z.string().nullable(),
});
export type Token = z.infer<typeof tokenSchema>;

function describeToken(row: TokenRow): Token {
  const { id, name, role, owner } = row;
  const [validity, present_role] = [credentialStatus(row), presentRole(row)];
  const status = validity === 'active' && !present_role ? 'suspended' : validity;
  const dates = { created_at: row.createdAt, expires_at: row.expiresAt, revoked_at: row.revokedAt };
  return { id, name, role, present_role, owner: owner.name, status, ...dates, used_at: row.usedAt };
}

export const createToken = defineOperation({
  name: 'token.create',
  summary: 'A new API token. Its secret is shown this once',
  roles: MAY.selfServe,
  action: 'create a token',
  runs: 'records',
  input: z.object({
    name: z
      .string()
      .trim()
      .min(1, 'a token needs a name')
      .max(LIMITS.tokenNameLength, `a token's name has at most ${LIMITS.tokenNameLength} characters`)
      .regex(/^\P{Cc}*$/u, "a token's name is one line of text"),
    /** Without it, the role of its owner. */
    role: z.enum(roleSchema.options, `a role is one of ${roleSchema.options.join(', ')}`).optional(),
    days: daysInput('a token', LIMITS.tokenDays, DEFAULT_TOKEN_DAYS),
    /** Its owner, when that is not the caller. */
    for: whoInput.optional(),
  }),
  output: tokenSchema.extend({ token: z.string() }),
  api: { route: 'POST /tokens', about: 'As `deck token create`.', body: ['name', 'role', 'days', 'for'] },
  form: true,
  audit: {
    intent: ({ name, ...detail }) => ({ subject: name, detail }),
    outcome: ({ id, role }) => ({ id, role }),
  },
  wording: {
    verb: ['create', 'created'],
    object: (act) =>
      `the token “${act.subject}”${clause(' with the role ', act.get('role'))}${clause(' for ', act.get('for'))}`,
  },
  async run(context, request) {
    const [db, { actor }] = [await context.records(), context];
    requireNoReadingToken(actor);
    const owner = request.for ? requirePerson(db, request.for) : personOf(db, actor);
    if (request.for && owner.id !== actor.personId && actor.role !== 'admin') {
      throw new DeckError('forbidden', 'Only an admin makes a token for somebody else.', 'Leave out --for.');
    }
    const role = request.role ?? (covers(actor.role, roleOf(owner)) ? roleOf(owner) : actor.role);
    requireCovers(actor.role, role, 'Your role');
    return mintToken(db, owner, { ...request, role, notAfter: actor.token?.expiresAt });
  },
});

interface TokenRequest {
  name: string;
  role: Role;
  days?: number;
  /** A token that is made with a token does not outlast it. */
  notAfter?: string | undefined;
}

/** Stores a token for a person, and returns its secret. The caller has checked who asks, and audits. */
export function mintToken(db: Db, owner: PersonRow, request: TokenRequest): Token & { token: string } {
  const { name, role, days = DEFAULT_TOKEN_DAYS, notAfter } = request;
  requireCovers(roleOf(owner), role, `${owner.name}'s role`);
  const [token, now] = [`deck_${newSecret()}`, Date.now()];
  const asked = inDays(days, now);
  const row = {
    id: randomBytes(4).toString('hex'),
    name,
    role,
    hash: hashSecret(token),
    ownerId: owner.id,
    createdAt: new Date(now).toISOString(),
    expiresAt: notAfter && notAfter < asked ? notAfter : asked,
    revokedAt: null,
    usedAt: null,
  };
  inTransaction(db, () => {
    if (role === 'ci') requireNoPersonNamed(db, name);
    saveToken(db, row);
  });
  return { ...describeToken({ ...row, owner }), token };
}

function requireCovers(held: Role, asked: Role, whose: string): void {
  if (covers(held, asked)) return;
  const within = roleSchema.options.filter((role) => covers(held, role));
  const next = `Choose ${within.join(', ')}, or ask an admin.`;
  throw new DeckError('forbidden', `${whose} is "${held}", which cannot have a token with the role "${asked}".`, next);
}

function requireNoPersonNamed(db: Db, name: string): void {
  const namesake = allPeople(db).find((person) => nameKey(person.name) === nameKey(name));
  if (!namesake) return;
  const message = `Records name a ci token as their actor, and "${namesake.name}" is a person.`;
  throw new DeckError('conflict', message, 'Name the token after its pipeline.');
}

/** An admin's are all. A pipeline's is the one that it holds. */
function tokensOf(db: Db, actor: Actor): TokenRow[] {
  return allTokens(db).filter(
    ({ id, ownerId }) => actor.role === 'admin' || ownerId === actor.personId || id === actor.token?.id,
  );
}

export const listTokens = defineOperation({
  name: 'token.list',
  summary: "Your API tokens, or for an admin everyone's, without their secrets",
  roles: MAY.read,
  runs: 'records',
  input: noInput,
  output: z.object({ tokens: z.array(tokenSchema) }),
  api: { route: 'GET /tokens', about: 'As `deck token list`.' },
  async run(context) {
    return { tokens: tokensOf(await context.records(), context.actor).map(describeToken) };
  },
});

export const revokeToken = defineOperation({
  name: 'token.revoke',
  summary: 'End an API token at once. Any token may end itself',
  roles: MAY.read,
  runs: 'records',
  input: z.object({
    // What is given here is audited, and echoed in errors.
    token: z
      .string()
      .max(LIMITS.tokenNameLength)
      .refine((text) => !/deck_[\w-]{43}/.test(text), 'give its id or name, not its secret'),
  }),
  output: tokenSchema,
  api: { route: 'DELETE /tokens/{token}', about: 'As `deck token revoke`, by id or name.' },
  form: true,
  audit: { intent: ({ token }) => ({ subject: token }), outcome: ({ id, name }) => ({ id, name }) },
  wording: { verb: ['revoke', 'revoked'], object: (act) => `the token “${nameIn(act)}”` },
  async run(context, { token }) {
    const [db, { actor }] = [await context.records(), context];
    const row = findToken(tokensOf(db, actor), token);
    if (
      actor.token &&
      actor.token.id !== row.id &&
      (actor.role === 'agent' || !covers(actor.role, presentRole(row) ?? 'ci'))
    ) {
      const message = `A token with the role "${actor.role}" may not revoke "${row.name}".`;
      throw new DeckError('forbidden', message, 'Revoke it in the dashboard, under Settings.');
    }
    const revokedAt = row.revokedAt ?? new Date().toISOString();
    markTokenRevoked(db, row.id, revokedAt);
    return describeToken({ ...row, revokedAt });
  },
});

/** Two tokens may share a name, so that one can replace the other without a gap. */
function findToken(rows: TokenRow[], given: string): TokenRow {
  const byId = rows.find(({ id }) => id === given);
  if (byId) return byId;
  const named = rows.filter(({ name }) => name === given);
  const active = named.filter((row) => credentialStatus(row) === 'active');
  if (active.length > 1) {
    const next = `Revoke one by its id: ${active.map(({ id }) => id).join(', ')}.`;
    throw new DeckError('conflict', `${active.length} active tokens are named "${given}".`, next);
  }
  const row = active[0] ?? named.at(-1);
  if (!row) throw unknownName('token', given, unique(rows.map(({ name }) => name)));
  return row;
}

const GET_A_TOKEN =
  'Send "Authorization: Bearer TOKEN", with a token from Settings or from "deck token create --name NAME".';

/** So that a busy token does not write on every request. */
const USE_NOTED_EVERY_MS = 60 * 60 * 1000;

export const tokenRefusal = (message: string): DeckError => new DeckError('unauthenticated', message, GET_A_TOKEN);

/** A token never outranks its owner's present role. Null for a `ci` token whose owner is no longer an admin. */
export function presentRole(token: TokenRow): Role | null {
  const [own, owners] = [roleSchema.parse(token.role), roleOf(token.owner)];
  if (covers(owners, own)) return own;
  return own === 'ci' ? null : owners;
}

/** Whom a token's secret acts as, this moment. */
export function tokenActor(db: Db, secret: string): Actor {
  const row = tokenByHash(db, hashSecret(secret));
  if (!row) throw tokenRefusal('This server knows no such token.');
  const { id, name, expiresAt, usedAt, owner } = row;
  const [validity, role] = [credentialStatus(row), presentRole(row)];
  if (validity === 'revoked') throw tokenRefusal(`The token "${name}" was revoked at ${row.revokedAt}.`);
  if (validity === 'expired') throw tokenRefusal(`The token "${name}" expired at ${expiresAt}.`);
  if (!role) throw tokenRefusal(`The token "${name}" is suspended: ${owner.name}, who made it, is no longer an admin.`);
  if (!usedAt || Date.now() - Date.parse(usedAt) > USE_NOTED_EVERY_MS) markTokenUsed(db, id, new Date().toISOString());
  return { ...(role === 'ci' ? { name } : actorOf(owner)), role, token: { id, name, expiresAt } };
}
