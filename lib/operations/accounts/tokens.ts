import { randomBytes } from 'node:crypto';
import * as z from 'zod';
import { saveOwner } from '@/db/queries/accounts';
import { allTokens, markRevoked, saveToken, type TokenRow, tokenStatus } from '@/db/queries/tokens';
import { noInput } from '@/lib/operations/inputs';
import { defineOperation } from '@/lib/operations/operation';
import { MAY, roleSchema } from '@/lib/operations/roles';
import { hashSecret, newSecret } from '@/lib/system/credentials';
import { DeckError } from '@/lib/system/errors';
import { LIMITS } from '@/lib/system/limits';
import { unknownName } from '@/lib/system/nearest';
import { unique } from '@/lib/system/words';

export const DEFAULT_TOKEN_DAYS = 90;

const DAY_MS = 24 * 60 * 60 * 1000;
const DAYS = `a token lasts a whole number of days, from 1 to ${LIMITS.tokenDays}`;

const tokenSchema = z.object({
  id: z.string(),
  name: z.string(),
  role: z.string(),
  owner: z.string(),
  status: z.enum(['active', 'expired', 'revoked']),
  created_at: z.string(),
  expires_at: z.string(),
  revoked_at: z.string().nullable(),
});

function describe(row: TokenRow): z.input<typeof tokenSchema> {
  const { id, name, role, owner } = row;
  const dates = { created_at: row.createdAt, expires_at: row.expiresAt, revoked_at: row.revokedAt };
  return { id, name, role, owner, status: tokenStatus(row), ...dates };
}

export const createToken = defineOperation({
  name: 'token.create',
  summary: 'A new API token. Its secret is shown this once',
  roles: MAY.administer,
  runs: 'records',
  input: z.object({
    name: z
      .string()
      .trim()
      .min(1, 'a token needs a name')
      .max(LIMITS.tokenNameLength, `a token's name has at most ${LIMITS.tokenNameLength} characters`)
      .regex(/^\P{Cc}*$/u, "a token's name is one line of text"),
    role: z.enum(roleSchema.options, `a role is one of ${roleSchema.options.join(', ')}`),
    days: z.int(DAYS).min(1, DAYS).max(LIMITS.tokenDays, DAYS).default(DEFAULT_TOKEN_DAYS),
  }),
  output: tokenSchema.extend({ token: z.string() }),
  audit: {
    intent: ({ name, role, days }) => ({ subject: name, detail: { role, days } }),
    outcome: ({ id }) => ({ id }),
  },
  async run(context, { name, role, days }) {
    const db = await context.records();
    const owner = context.actor.name;
    const token = `deck_${newSecret()}`;
    const now = Date.now();
    const row = {
      id: randomBytes(4).toString('hex'),
      name,
      role,
      hash: hashSecret(token),
      ownerId: saveOwner(db, owner),
      createdAt: new Date(now).toISOString(),
      expiresAt: new Date(now + days * DAY_MS).toISOString(),
      revokedAt: null,
    };
    saveToken(db, row);
    return { ...describe({ ...row, owner }), token };
  },
});

export const listTokens = defineOperation({
  name: 'token.list',
  summary: 'Every API token, without its secret',
  roles: MAY.administer,
  runs: 'records',
  input: noInput,
  output: z.object({ tokens: z.array(tokenSchema) }),
  async run(context) {
    return { tokens: allTokens(await context.records()).map(describe) };
  },
});

export const revokeToken = defineOperation({
  name: 'token.revoke',
  summary: 'End an API token at once',
  roles: MAY.administer,
  runs: 'records',
  input: z.object({
    // What is given here is audited, and echoed in errors.
    token: z.string().refine((text) => !/^deck_[\w-]{43}$/.test(text), 'give its id or name, not its secret'),
  }),
  output: tokenSchema,
  audit: { intent: ({ token }) => ({ subject: token }), outcome: ({ id, name }) => ({ id, name }) },
  async run(context, { token }) {
    const db = await context.records();
    const row = findToken(allTokens(db), token);
    const revokedAt = row.revokedAt ?? new Date().toISOString();
    markRevoked(db, row.id, revokedAt);
    return describe({ ...row, revokedAt });
  },
});

/** Two tokens may share a name, so that one can replace the other without a gap. */
function findToken(rows: TokenRow[], given: string): TokenRow {
  const byId = rows.find(({ id }) => id === given);
  if (byId) return byId;
  const named = rows.filter(({ name }) => name === given);
  const active = named.filter((row) => tokenStatus(row) === 'active');
  if (active.length > 1) {
    const next = `Revoke one by its id: ${active.map(({ id }) => id).join(', ')}.`;
    throw new DeckError('conflict', `${active.length} active tokens are named "${given}".`, next);
  }
  const row = active[0] ?? named.at(-1);
  if (!row) throw unknownName('token', given, unique(rows.map(({ name }) => name)));
  return row;
}
