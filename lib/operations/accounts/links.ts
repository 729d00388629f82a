import * as z from 'zod';
import type { Db } from '@/db/open';
import type { PersonRow } from '@/db/queries/accounts';
import { dropLinksOf, saveSignInLink } from '@/db/queries/accounts';
import type { Context } from '@/lib/operations/context';
import { LIMITS } from '@/lib/system/limits';
import { hashSecret, newSecret } from '@/lib/system/secrets';
import { runningAddress } from '@/lib/system/server-address';
import { inDays } from './lifetime';

export const linkSchema = z.object({
  /** Only a path while no server runs and no public address is set. */
  url: z.string(),
  expires_at: z.string(),
});
export type Link = z.infer<typeof linkSchema>;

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
