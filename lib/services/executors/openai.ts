import { setTimeout as sleep } from 'node:timers/promises';
import * as z from 'zod';
import type { Executor } from '@/lib/engine/advisors/executors';
import { type ExecutorHealth, failureCauseIn, unusable } from '@/lib/engine/advisors/executors';
import { readBody } from '@/lib/services/http/connection';
import { networkFaultOf } from '@/lib/services/http/network';
import { retryAfter } from '@/lib/services/http/service';
import type { Variables } from '@/lib/system/environment';
import { LIMITS } from '@/lib/system/limits';
import { maskText } from '@/lib/system/secrets';
import { oneLine } from '@/lib/system/words';
import { type Adapter, jsonOr } from './adapter';

const replySchema = z.object({
  choices: z.array(
    z.object({
      message: z.object({ content: z.string().nullish(), refusal: z.string().nullish() }),
      finish_reason: z.string().nullish(),
    }),
  ),
  usage: z.object({ prompt_tokens: z.number(), completion_tokens: z.number() }).nullish().catch(null),
});

interface Reply {
  status: number;
  raw: string;
  /** Null for a 2xx. */
  error: string | null;
  wait: number | undefined;
}

async function send(
  { url = '', key_env }: Executor,
  vars: Variables,
  route: string,
  init: RequestInit,
): Promise<Reply> {
  const key = key_env && vars[key_env];
  const headers = { 'content-type': 'application/json', ...(key && { authorization: `Bearer ${key}` }) };
  try {
    // A redirect would take the brief to a host that was never shown.
    const response = await fetch(`${url.replace(/\/+$/, '')}${route}`, { ...init, headers, redirect: 'manual' });
    const raw = maskText(await readBody(response, new URL(url).host), key ? [key] : []);
    const { status, ok } = response;
    return {
      status,
      raw,
      error: ok ? null : `HTTP ${status} ${oneLine(raw).slice(0, 300)}`,
      wait: retryAfter(response.headers),
    };
  } catch (error) {
    const cause = maskText(networkFaultOf(error).message, key ? [key] : []);
    return { status: 0, raw: '', error: `${new URL(url).host} did not answer: ${cause}`, wait: undefined };
  }
}

/** It is offered no tool, which is what makes it read-only. The schema is in the prompt: servers differ on `response_format`. */
export const openai: Adapter = async ({ executor, env, prompt, signal }) => {
  const body = JSON.stringify({ model: executor.model, messages: [{ role: 'user', content: prompt }] });
  const post = (): Promise<Reply> => send(executor, env.vars, '/chat/completions', { method: 'POST', body, signal });
  let reply = await post();
  for (
    let tries = 1;
    tries <= LIMITS.serviceRetries && (reply.status >= 500 || [408, 409, 429].includes(reply.status));
    tries++
  ) {
    await sleep((reply.wait ?? tries) * 1000, null, { signal }).catch(() => {});
    reply = await post();
  }
  const { choices: [choice] = [], usage } = replySchema.safeParse(jsonOr(reply.raw)).data ?? {};
  const refusal = choice?.message.refusal ? `it refused: ${choice.message.refusal}` : null;
  return {
    raw: reply.raw,
    text: choice?.message.content ?? null,
    error: reply.error ?? refusal ?? (choice?.finish_reason === 'length' ? 'the answer was cut off' : null),
    usage: usage ? { input: usage.prompt_tokens, output: usage.completion_tokens, cache_read: 0, usd: null } : null,
  };
};

/** Asks for the list of models, which costs nothing. Null when that shows no fault: not every server has the route. */
export async function probeServer(executor: Executor, vars: Variables): Promise<ExecutorHealth | null> {
  const { status, error } = await send(executor, vars, '/models', {
    signal: AbortSignal.timeout(LIMITS.serviceSeconds * 1000),
  });
  if (!error || [404, 405].includes(status)) return null;
  const cause = failureCauseIn(error);
  return unusable(cause, cause === 'region' ? `refused in this region: ${error}` : error);
}
