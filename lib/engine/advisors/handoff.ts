import path from 'node:path';
import * as z from 'zod';
import { prose } from '@/lib/engine/consultations/draft';
import type { Variables } from '@/lib/system/environment';
import { type Environment, resolvePath } from '@/lib/system/environment';
import { DeckError } from '@/lib/system/errors';
import { readText, realPath } from '@/lib/system/files';
import { LIMITS } from '@/lib/system/limits';
import { firstCredential } from '@/lib/system/secret-shapes';
import { secretsIn } from '@/lib/system/secrets';
import { oneLine, sizeInWords, unique } from '@/lib/system/words';
import { type Executor, GUARANTEES } from './executors';

export const handoffInput = z.object({
  question: prose,
  objective: prose.optional(),
  constraints: z.array(prose).max(20).default([]),
  criteria: z.array(prose).max(20).default([]),
  files: z.array(z.string().min(1)).max(50).default([]),
});

export interface Handoff {
  text: string;
  files: string[];
}

export function codeBlock(text: string): string {
  const fence = '`'.repeat((text.match(/`+/g) ?? []).reduce((most, { length }) => Math.max(most, length), 2) + 1);
  return `${fence}\n${text.trimEnd()}\n${fence}`;
}

export const promptSection = (title: string, body: string | readonly string[] | null | undefined): string[] =>
  body?.length ? [`## ${title}`, typeof body === 'string' ? body : body.map((line) => `- ${line}`).join('\n')] : [];

/** The brief that an advisor gets: what was typed, and only the named files. */
export function handoffOf(env: Environment, given: z.output<typeof handoffInput>, background?: string | null): Handoff {
  const words = [
    '# Brief',
    ...promptSection('Objective', given.objective ?? 'Give an independent opinion, with the evidence for it.'),
    ...promptSection('Constraints', given.constraints),
    ...promptSection('Questions', given.question),
    ...promptSection('Background', background),
    ...promptSection('Acceptance criteria', given.criteria),
  ];
  const typed = credentialIn(words.join('\n'), env.vars);
  if (typed) throw new DeckError('refused', `The question holds what looks like ${typed.what}.`, 'Take it out.');
  const files = unique(given.files.map((file) => resolvePath(env, env.cwd, file)));
  const names = files.map((file) => oneLine(path.relative(env.cwd, file)));
  const quoted = files.map((file, index) => `### ${names[index]}\n\n${codeBlock(readForSending(env, file))}`);
  const text = `${[...words, ...promptSection('Files', quoted.join('\n\n'))].join('\n\n')}\n`;
  if (Buffer.byteLength(text) <= LIMITS.handoffBytes) return { text, files: names };
  const message = `The brief is past the limit of ${sizeInWords(LIMITS.handoffBytes)}.`;
  throw new DeckError('limit', message, 'Name fewer files, or copy the part that matters into one.');
}

function readForSending({ vars }: Environment, file: string): string {
  const next = 'deck sends no credentials. Copy the part that matters into another file.';
  if ([file, realPath(file)].some(isCredentialName))
    throw new DeckError('refused', 'By its name, this file holds credentials.', next, { file });
  const text = readText(file);
  if (text === null) throw new DeckError('not_found', 'This file does not exist.', 'Correct the path.', { file });
  const found = credentialIn(text, vars);
  if (found) throw new DeckError('refused', `This looks like ${found.what}.`, next, { file, line: found.line });
  return text;
}

export function recipientInWords({ name, provider, url, adapter }: Executor): string {
  const where = url ? new URL(url).host : adapter === 'command' ? 'a command' : `the ${adapter} CLI`;
  return `${provider ?? 'an unknown provider'} (${name}, through ${where}; it can read ${GUARANTEES[adapter].sees})`;
}

/** What leaves the machine, and for whom. */
export function disclosureOf(
  { text, files }: Handoff,
  recipients: readonly Executor[],
  fallbacks: readonly Executor[] = [],
): string[] {
  const others = unique(fallbacks).filter((each) => !recipients.includes(each));
  return [
    `Leaves this machine: a brief of ${sizeInWords(Buffer.byteLength(text))}, with ${files.length > 0 ? files.join(', ') : 'no file'}.`,
    ...unique(recipients).map((executor) => `  to ${recipientInWords(executor)}`),
    ...others.map((executor) => `  and, only as a fallback, to ${recipientInWords(executor)}`),
  ];
}

const CREDENTIAL_FILE =
  /(^|\/)(\.env(?!\.(example|sample|template)$)(\..*)?|[._]netrc|\.(npmrc|pypirc|pgpass|git-credentials|htpasswd)|id_(rsa|dsa|ecdsa|ed25519)|\.?(credentials?|secrets?|auth|tokens?)(\.(json|ya?ml|toml|ini|txt))?|kubeconfig|.*\.(pem|key|p12|pfx|jks|keystore|kdbx|tfstate|tfvars)|\.(ssh|aws|gnupg|kube|docker)\/.*)$/i;

const isCredentialName = (file: string): boolean => CREDENTIAL_FILE.test(file);

/** What in a text looks like a credential, and on which line. A guess: it knows common shapes, and this process's own secrets. */
export function credentialIn(text: string, vars: Variables): { what: string; line: number } | null {
  const places = [
    ...[firstCredential(text) ?? []].flat(),
    ...secretsIn(vars).map((secret) => ({ what: 'the value of a secret variable', at: text.indexOf(secret) })),
  ];
  const found = places.find(({ at }) => at >= 0);
  return found ? { what: found.what, line: text.slice(0, found.at).split('\n').length } : null;
}
