import * as z from 'zod';
import type { Account } from '@/lib/engine/board/ticket';
import type { Connection } from '@/lib/services/http/connection';
import { ServiceError } from '@/lib/services/http/failure';
import { addressOf } from '@/lib/services/http/service';
import { userSchema } from './schema';

const GATEWAY = 'https://api.atlassian.com/ex/jira';
const GATEWAY_PATH = /^\/ex\/jira\/[\w-]+$/;
/** The sites whose tokens are Atlassian's own, and so may go to its gateway. */
const ATLASSIAN_SITE = /\.(atlassian\.net|jira\.com)$/;

export interface Reached {
  /** Where the token is accepted. */
  api: Connection;
  /** Where people open issues. */
  site: string;
  /** Whose token it is, where finding the address showed that. */
  me?: Account;
}

/**
 * A token with scopes works only at Atlassian's gateway. Nothing in a token tells its kind, and one source serves each
 * person's token, so the gateway is tried when the site refuses.
 */
export async function reach(given: URL, connection: Connection): Promise<Reached> {
  if (GATEWAY_PATH.test(given.pathname)) {
    const { baseUrl } = await connection.read(z.object({ baseUrl: z.url({ protocol: /^https?$/ }) }), '/serverInfo');
    return { api: connection, site: addressOf(new URL(baseUrl)) };
  }
  const site = addressOf(given);
  if (!ATLASSIAN_SITE.test(given.hostname)) return { api: connection, site };
  const signIn = async (api: Connection): Promise<Reached> => ({
    ...{ api, site },
    me: (await api.read(userSchema, '/myself')).account,
  });
  try {
    return await signIn(connection);
  } catch (error) {
    if (!(error instanceof ServiceError && error.facts.status === 401)) throw error;
    // Without the token, which the site would refuse here too.
    const tenant = connection.at(new URL(given.origin), { authorize: () => ({}) });
    const { cloudId } = await tenant
      .read(z.object({ cloudId: z.string().regex(/^[\w-]+$/) }), '/_edge/tenant_info')
      .catch(() => Promise.reject(error));
    return signIn(connection.at(new URL(`${GATEWAY}/${cloudId}/rest/api/3`)));
  }
}
