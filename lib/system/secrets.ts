import { createHash, randomBytes } from 'node:crypto';
import type { Variables } from './environment';

export const MASK = '***';

const SECRET_NAME =
  /TOKEN|SECRET|PASSW(OR)?D|PASSPHRASE|CREDENTIAL|APIKEY|CONNECTION_?STRING|WEBHOOK(_?UR[LI])?$|(^|_)(KEY|PASS|PAT|AUTH|COOKIE|DSN)$|_PWD$|(API|ACCESS|PRIVATE)_KEY/i;
const URL_PASSWORD = /:\/\/[^\s/:@]*:([^\s/@]+)@/;
// Masking a value such as "true" or "1" would garble a log and hide nothing.
const SHORTEST_SECRET = 6;

/** `TOKEN_ISSUER` is about a secret, and holds none. */
const ABOUT_A_SECRET = /_(FILE|PATH|DIR|ISSUER|AUDIENCE|TTL|EXPIR\w+|LENGTH|LIMIT|COUNT|TYPE|HEADER|TIMEOUT)$/i;
const NO_SECRET = /^(true|false|null|undefined),?$/i;

export const isSecretName = (name: string): boolean => SECRET_NAME.test(name) && !ABOUT_A_SECRET.test(name);

/** `MAX_TOKENS` holds a count. */
export const isSecretValue = (name: string, value: string): boolean =>
  isSecretName(name) && !NO_SECRET.test(value) && !(/TOKENS/i.test(name) && /^[\d.,]+$/.test(value));

/** The secret values in an environment, longest first. */
export function secretsIn(vars: Variables): string[] {
  const found = Object.entries(vars).flatMap(([name, value = '']) =>
    isSecretValue(name, value)
      ? [value.trim(), ...value.split(/\r?\n/).map((line) => line.trim())]
      : (value.match(URL_PASSWORD)?.slice(1) ?? []),
  );
  return [...new Set(found)].filter(({ length }) => length >= SHORTEST_SECRET).sort((a, b) => b.length - a.length);
}

export function maskText(text: string, secrets: readonly string[]): string {
  return secrets.reduce((masked, secret) => masked.replaceAll(secret, MASK), text);
}

/** Hides the user and password of anything like a URL, a mistyped one too. */
export const maskUrl = (text: string): string => text.replace(/^([^/@]*\/\/?|(?=[^\s/@]*:))\S*@/, `$1${MASK}@`);

export const newSecret = (): string => randomBytes(32).toString('base64url');

/** A fast hash is enough: the secrets are 256 random bits, not passwords. */
export const hashSecret = (secret: string): string => createHash('sha256').update(secret).digest('hex');
