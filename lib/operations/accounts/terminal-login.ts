import * as z from 'zod';
import { markTokenRevoked, personById, saveApproval, takeApproval } from '@/db/queries/accounts';
import { noInput } from '@/lib/operations/inputs';
import { defineOperation } from '@/lib/operations/operation';
import { covers, MAY, type Role, roleSchema } from '@/lib/operations/roles';
import { DeckError } from '@/lib/system/errors';
import { LIMITS } from '@/lib/system/limits';
import { hashSecret } from '@/lib/system/secrets';
import { personOf } from './person';
import { mintToken } from './tokens';

/** What a terminal puts in its link. The server stores nothing until a person approves. */
export const loginRequestSchema = z.object({
  request: z.string().regex(/^[0-9a-f]{64}$/, 'the link is incomplete'),
  machine: z
    .string()
    .trim()
    .min(1)
    .max(48)
    .regex(/^\P{C}*$/u),
  kind: z.enum(['agent', 'personal']),
});

/** For a person to compare between the terminal and the page. */
export const confirmationCodeOf = (request: string): string =>
  `${request.slice(0, 4)}-${request.slice(4, 8)}`.toUpperCase();

/** A viewer's agent only reads. */
export const loginRoleFor = (kind: 'agent' | 'personal', own: Role): Role =>
  kind === 'agent' && covers(own, 'agent') ? 'agent' : own;

export const approveLogin = defineOperation({
  name: 'login.approve',
  summary: 'Let a terminal fetch a token of yours',
  roles: MAY.selfServe,
  action: 'log a terminal in',
  // Only the page calls it: a token must not approve its own successor.
  runs: 'checkout',
  input: loginRequestSchema,
  output: z.object({ role: roleSchema }),
  form: true,
  audit: { intent: ({ machine, kind }) => ({ subject: machine, detail: { kind } }) },
  wording: {
    verb: ['approve', 'approved'],
    object: (act) => `the ${act.get('kind')} login of a terminal on ${act.subject}`,
  },
  async run(context, { request, machine, kind }) {
    const db = await context.records();
    const [person, role] = [personOf(db, context.actor).id, loginRoleFor(kind, context.actor.role)];
    const expiresAt = new Date(Date.now() + LIMITS.loginMinutes * 60_000).toISOString();
    if (saveApproval(db, { hash: request, person, machine, role, expiresAt })) return { role };
    throw new DeckError('conflict', 'This login is approved already.', 'If that was not you, run "deck login" again.');
  },
});

export const fetchLogin = defineOperation({
  name: 'login.fetch',
  summary: 'The token of a login that a person has approved, once. Null until then',
  roles: MAY.read,
  runs: 'checkout',
  input: z.object({ secret: z.string().max(200) }),
  output: z.object({ token: z.string().nullable() }),
  api: { route: 'POST /login', open: true, about: 'What `deck login` polls.', body: ['secret'] },
  async run(context, { secret }) {
    const db = await context.records();
    const approval = takeApproval(db, hashSecret(secret));
    const person = approval && personById(db, approval.person);
    if (!approval || !person || person.removedAt) return { token: null };
    return mintToken(db, person, { name: `login on ${approval.machine}`, role: roleSchema.parse(approval.role) });
  },
});

export const whoAmI = defineOperation({
  name: 'login.show',
  summary: 'Whom the credential of this call stands for',
  roles: MAY.read,
  runs: 'records',
  input: noInput,
  output: z.object({ name: z.string(), role: roleSchema, expires_at: z.string().nullable() }),
  api: { route: 'GET /login' },
  run: ({ actor }) => ({ name: actor.name, role: actor.role, expires_at: actor.token?.expiresAt ?? null }),
});

export const endLogin = defineOperation({
  name: 'login.end',
  summary: 'Revoke the token that makes this call',
  roles: MAY.read,
  runs: 'records',
  input: noInput,
  output: z.object({}),
  api: { route: 'DELETE /login' },
  audit: { intent: (_input, { actor }) => ({ subject: actor.token?.name ?? '' }) },
  wording: { verb: ['revoke', 'revoked'], object: (act) => `the token “${act.subject}”, by logging out` },
  async run(context) {
    const { token } = context.actor;
    if (!token) throw new DeckError('refused', 'No token made this call.', 'Sign out in the dashboard instead.');
    markTokenRevoked(await context.records(), token.id, new Date().toISOString());
    return {};
  },
});
