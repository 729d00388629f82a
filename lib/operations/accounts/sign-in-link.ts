import * as z from 'zod';
import { saveSignInLink } from '@/db/queries/accounts';
import { defineOperation } from '@/lib/operations/operation';
import { MAY } from '@/lib/operations/roles';
import { LIMITS } from '@/lib/system/limits';
import { hashSecret, newSecret } from '@/lib/system/secrets';
import { personOf } from './person';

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
