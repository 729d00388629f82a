import { hostname } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import * as z from 'zod';
import { confirmationCodeOf, endLogin, fetchLogin, whoAmI } from '@/lib/operations/accounts/terminal-login';
import type { Context } from '@/lib/operations/context';
import { noInput } from '@/lib/operations/inputs';
import { defineOperation } from '@/lib/operations/operation';
import { MAY } from '@/lib/operations/roles';
import { putLogin, readLogins, serverAddress, tokenIn } from '@/lib/services/team';
import { callServer, isUnreachable, post, type Server } from '@/lib/services/team-client';
import { DeckError, isDeckError } from '@/lib/system/errors';
import { LIMITS } from '@/lib/system/limits';
import { hashSecret, newSecret } from '@/lib/system/secrets';
import { readOutbox, recordsIn, requireTeam } from './outbox';

const POLL_MS = 1000;

const identitySchema = whoAmI.output.extend({ server: z.string() });

export const logIn = defineOperation({
  name: 'login.start',
  summary: 'Connect this workspace to a team server',
  roles: MAY.administer,
  action: 'connect this workspace to a team server',
  runs: 'checkout',
  /** With a `token`, no browser is needed. */
  input: z.object({ server: z.string(), personal: z.boolean().default(false), token: z.string().optional() }),
  output: identitySchema,
  async run(context, { server, personal, token: given }) {
    const [{ root }, address] = [context.knowledge.location, serverAddress(server, 'This')];
    const token = given === undefined ? await approvedToken(context, address, personal) : tokenIn(given, 'The input');
    const identity = await identityAt({ address, token });
    if (!personal && MAY.judge.some((role) => role === identity.role)) {
      const message = `This token has the role ${identity.role}, and an agent in your shell could answer and approve with it.`;
      throw new DeckError('refused', message, 'Give an agent token, or add --personal to store this one.');
    }
    const previous = readLogins(context.env)[root];
    await putLogin(context.env, root, { server: address, token });
    if (previous && previous.token !== token) await revoke(context, previous);
    return identity;
  },
});

export const logOut = defineOperation({
  name: 'login.stop',
  summary: "Forget this workspace's login, and revoke its token",
  roles: MAY.administer,
  action: 'log this workspace out',
  runs: 'checkout',
  input: noInput,
  output: z.object({ server: z.string().nullable() }),
  async run(context) {
    const { root } = context.knowledge.location;
    const login = readLogins(context.env)[root];
    if (!login) return { server: null };
    const unsent = recordsIn(await readOutbox(context, { address: login.server })).length;
    if (unsent > 0) {
      const message = `${unsent} of this machine's records did not reach ${login.server}.`;
      context.knowledge.warnings.push({ message, next: 'They stay here, and go after the next "deck login".' });
    }
    await putLogin(context.env, root, null);
    await revoke(context, login);
    return { server: login.server };
  },
});

export const showLogin = defineOperation({
  name: 'login.status',
  summary: 'The team server of this workspace, and who you are there',
  roles: MAY.read,
  runs: 'checkout',
  input: noInput,
  output: identitySchema,
  run: (context) => identityAt(requireTeam(context)),
});

export async function identityAt(server: Server): Promise<z.infer<typeof identitySchema>> {
  const { result } = await callServer(server, whoAmI.name, { input: {} });
  return { ...whoAmI.output.parse(result), server: server.address };
}

async function approvedToken({ onProgress }: Context, address: string, personal: boolean): Promise<string> {
  const secret = newSecret();
  const poll = async (): Promise<string | null> =>
    (await post({ address, token: null }, 'login', { secret }, fetchLogin.output)).token;
  // Before the link is shown, so that a wrong address fails at once.
  await poll();
  const request = hashSecret(secret);
  const query = new URLSearchParams({
    request,
    machine: hostname().slice(0, 48),
    kind: personal ? 'personal' : 'agent',
  });
  onProgress?.({
    state: 'note',
    step: `Open this link, and check that it shows the code ${confirmationCodeOf(request)}:\n  ${address}/login?${query}`,
  });
  for (const deadline = Date.now() + LIMITS.loginMinutes * 60_000; Date.now() < deadline; ) {
    await sleep(POLL_MS);
    const token = await poll().catch((error: unknown) => (isUnreachable(error) ? null : Promise.reject(error)));
    if (token) return token;
  }
  throw new DeckError('refused', `Nobody approved the login within ${LIMITS.loginMinutes} minutes.`, 'Run it again.');
}

/** Unless another workspace of this machine still uses the token. */
async function revoke(
  { knowledge, env }: Context,
  { server, token }: { server: string; token: string },
): Promise<void> {
  if (Object.values(readLogins(env)).some((login) => login.token === token)) return;
  await callServer({ address: server, token }, endLogin.name, { input: {} }).catch((error: unknown) => {
    if (!isDeckError(error)) throw error;
    if (error.code === 'unauthenticated') return;
    knowledge.warnings.push({
      message: `The old token is not revoked. ${error.message}`,
      next: `Revoke it at ${server}/settings.`,
    });
  });
}
