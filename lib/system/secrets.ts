import type { Variables } from './environment';

export const MASK = '***';

const SECRET_NAME =
  /TOKEN|SECRET|PASSW(OR)?D|PASSPHRASE|CREDENTIAL|APIKEY|(^|_)(KEY|PASS|PAT|AUTH|COOKIE|DSN)$|_PWD$|(API|ACCESS|PRIVATE)_KEY/i;
const URL_PASSWORD = /:\/\/[^\s/:@]*:([^\s/@]+)@/;
// Masking a value such as "true" or "1" would garble a log and hide nothing.
const SHORTEST_SECRET = 6;

export const isSecretName = (name: string): boolean => SECRET_NAME.test(name);

/** The secret values in an environment, longest first. */
export function secretsIn(vars: Variables): string[] {
  const found = Object.entries(vars).flatMap(([name, value = '']) =>
    isSecretName(name)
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

/** Masks a stream of bytes, also where a secret is cut by the end of a chunk. */
export class StreamMask {
  // Latin-1 maps each byte to one character, so bytes that are no text pass through unchanged.
  private readonly secrets: string[];
  private held = '';

  constructor(secrets: readonly string[]) {
    this.secrets = secrets.map((secret) => Buffer.from(secret).toString('latin1')).sort((a, b) => b.length - a.length);
  }

  push(chunk: Buffer): Buffer {
    if (this.secrets.length === 0) return chunk;
    const text = this.held + chunk.toString('latin1');
    const cut = this.safeLength(text);
    this.held = text.slice(cut);
    return this.masked(text.slice(0, cut));
  }

  flush(): Buffer {
    return this.masked(this.held);
  }

  private masked(text: string): Buffer {
    return Buffer.from(maskText(text, this.secrets), 'latin1');
  }

  /** The longest start of the text that ends inside no secret, whole or begun. Only the rest waits, so a live log does not lag. */
  private safeLength(text: string): number {
    let cut = text.length;
    for (let at = cut - 1; at >= 0 && at > cut - (this.secrets[0]?.length ?? 0); at--) {
      const crosses = (secret: string): boolean =>
        at + secret.length > cut && secret[0] === text[at] && secret.startsWith(text.slice(at, at + secret.length));
      if (this.secrets.some(crosses)) cut = at;
    }
    return cut;
  }
}
