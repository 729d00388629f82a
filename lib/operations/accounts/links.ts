import * as z from 'zod';
import type { Db } from '@/db/open';
import { dropLinksOf, type PersonRow, saveSignInLink } from '@/db/queries/accounts';
import type { Context } from '@/lib/operations/context';
import { defineOperation } from '@/lib/operations/operation';
import { MAY } from '@/lib/operations/roles';
import { LIMITS } from '@/lib/system/limits';
import { hashSecret, newSecret } from '@/lib/system/secrets';
import { runningAddress } from '@/lib/system/server-address';
import { inDays } from './lifetime';
import { personOf } from './person';

export const linkSchema = z.object({
  /** Only a path while no server runs and no public address is set. */
  url: z.string(),
  expires_at: z.string(),
});
type Link = z.infer<typeof linkSchema>;

export function urlOnServer({ env, knowledge }: Context, path: string): string {
  const address = runningAddress(knowledge.location.stateDir) ?? env.vars.DECK_PUBLIC_URL;
  return address && URL.canParse(path, address) ? new URL(path, address).href : path;
}

/** An invitation for somebody who never signed in, else a reset. It replaces their earlier links. */
export function issuePasswordLink(context: Context, db: Db, person: PersonRow): Link {
  const secret = newSecret();
  const kind = person.signedInAt ? 'reset' : 'invitation';
  const expiresAt = inDays(kind === 'reset' ? LIMITS.resetLinkHours / 24 : LIMITS.invitationDays);
  dropLinksOf(db, person.id);
  saveSignInLink(db, { hash: hashSecret(secret), userId: person.id, kind, expiresAt });
  return { url: urlOnServer(context, `/sign-in?token=${secret}`), expires_at: expiresAt };
}

export const signInLink = defineOperation({
  name: 'account.sign_in_link',
  summary: "A link that signs this machine's owner in, once",
  roles: MAY.administer,
  action: "make a sign-in link for this machine's owner",
  runs: 'checkout',
  input: z.object({ address: z.url() }),
  output: z.object({ url: z.string(), expires_at: z.string() }),
  audit: { intent: (_input, { actor }) => ({ subject: actor.name }) },
  wording: { verb: ['make', 'made'], object: () => 'a sign-in link' },
  async run(context, { address }) {
    const db = await context.records();
    const secret = newSecret();
    const expiresAt = new Date(Date.now() + LIMITS.signInLinkMinutes * 60_000).toISOString();
    saveSignInLink(db, { hash: hashSecret(secret), userId: personOf(db, context.actor).id, expiresAt });
    return { url: new URL(`/sign-in?token=${secret}`, address).href, expires_at: expiresAt };
  },
});
