import { mkdirSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import * as z from 'zod';
import type { Executor } from '@/lib/engine/advisors/executors';
import { failureCauseIn, missingRequirement } from '@/lib/engine/advisors/executors';
import type { ExecutorCall } from '@/lib/engine/advisors/run';
import type { Environment } from '@/lib/system/environment';
import { maskCredentials, maskOutput } from '@/lib/system/mask';
import { secretsIn } from '@/lib/system/secrets';
import { oneLine } from '@/lib/system/words';
import { type Adapter, type AdapterReply, type AdapterRequest, jsonOr, runProgram } from './adapter';
import { claude } from './claude';
import { codex } from './codex';
import { gemini } from './gemini';
import { openai } from './openai';

const command: Adapter = async (request) => {
  const { stdout, raw, fault } = await runProgram(['bash', '-c', request.executor.command ?? ''], request);
  return { raw, text: stdout, error: fault, usage: null };
};

const ADAPTERS: Record<Executor['adapter'], Adapter> = { claude, codex, gemini, command, openai };

export interface Request<T> extends Partial<Pick<AdapterRequest, 'mayEdit' | 'alsoReads' | 'onToolUse'>> {
  prompt: string;
  /** What the answer must be. Without one it is text. */
  shape?: z.ZodType<T>;
  /** Without one, it runs in an empty folder. */
  dir?: string;
  budget: number;
  timeout?: number | undefined;
  signal: AbortSignal;
}

export interface Answer<T>
  extends Pick<ExecutorCall, 'status' | 'text' | 'error' | 'cause' | 'usage'>,
    Pick<AdapterReply, 'raw' | 'session' | 'denials'> {
  data: T | null;
}

const schemaOf = (shape: z.ZodType): Record<string, unknown> => z.toJSONSchema(shape, { target: 'draft-7' });

/** The prompt as it is sent. */
export const promptFor = ({ prompt, shape }: Pick<Request<unknown>, 'prompt' | 'shape'>): string =>
  shape
    ? `${prompt.trimEnd()}\n\nAnswer with one JSON object of this schema, and nothing else:\n${JSON.stringify(schemaOf(shape))}\n`
    : prompt;

/** The only place where deck calls a model. Whatever goes wrong there is an answer, with all that came back. */
export async function callExecutor<T>(executor: Executor, env: Environment, request: Request<T>): Promise<Answer<T>> {
  const lack = missingRequirement(executor, env);
  if (lack) return { status: 'failed', text: '', error: lack.why, cause: lack.cause, usage: null, raw: '', data: null };
  const { shape, budget, mayEdit = false, alsoReads = [], onToolUse } = request;
  const seconds = request.timeout ?? executor.timeout;
  const timeout = AbortSignal.timeout(Math.ceil(seconds * 1000));
  const prompt = promptFor(request);
  const scratch = mkdtempSync(path.join(tmpdir(), 'deck-advisor-'));
  const cwd = request.dir ?? path.join(scratch, 'empty');
  mkdirSync(cwd, { recursive: true });
  const reply = await ADAPTERS[executor.adapter]({
    ...{ executor, env: { ...env, cwd }, scratch, prompt, mayEdit, budget, alsoReads, onToolUse },
    schema: shape && schemaOf(shape),
    signal: AbortSignal.any([request.signal, timeout]),
  }).finally(() => rmSync(scratch, { recursive: true, force: true }));

  const secrets = secretsIn({ ...env.vars, KEY: env.vars[executor.key_env ?? ''] });
  const text = maskCredentials(reply.text ?? '', secrets).trim();
  const guess = { input: Math.ceil(prompt.length / 4), output: Math.ceil(text.length / 4), cache_read: 0, usd: null };
  const usage = reply.usage ? { ...reply.usage, estimated: false } : text ? { ...guess, estimated: true } : null;
  const base = {
    text,
    usage,
    raw: maskCredentials(reply.raw, secrets),
    session: reply.session,
    denials: reply.denials ?? 0,
    cause: null,
    data: null,
  };
  if (reply.error !== null || !text) {
    if (request.signal.aborted) return { ...base, status: 'cancelled', error: 'it was cancelled' };
    if (timeout.aborted) return { ...base, status: 'timeout', error: `no answer within ${seconds} s` };
    if (reply.error === null)
      return { ...base, status: 'bad_output', error: 'it gave no answer in the form asked for' };
    const error = oneLine(maskOutput(reply.error, secrets)).slice(0, 500);
    return { ...base, status: 'failed', error, cause: failureCauseIn(error) };
  }
  if (!shape) return { ...base, status: 'answered', error: null };
  // Models wrap JSON in a fence, whatever they are told.
  const json = jsonOr(text.replace(/^```\w*\n|\n```$/g, ''));
  const parsed = shape.safeParse(json);
  if (parsed.success) return { ...base, status: 'answered', error: null, data: parsed.data };
  const [issue] = parsed.error.issues;
  const error =
    json === undefined
      ? 'its answer is not JSON'
      : `its answer is wrong at "${issue?.path.join('.')}": ${issue?.message}`;
  return { ...base, status: 'bad_output', error };
}
