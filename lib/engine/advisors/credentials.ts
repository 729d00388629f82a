import type { Variables } from '@/lib/system/environment';
import { MASK, maskText, secretsIn } from '@/lib/system/secrets';

const NAMES =
  /(^|\/)(\.env(?!\.(example|sample|template)$)(\..*)?|[._]netrc|\.(npmrc|pypirc|pgpass|git-credentials|htpasswd)|id_(rsa|dsa|ecdsa|ed25519)|\.?(credentials?|secrets?|auth|tokens?)(\.(json|ya?ml|toml|ini|txt))?|kubeconfig|.*\.(pem|key|p12|pfx|jks|keystore|kdbx|tfstate|tfvars)|\.(ssh|aws|gnupg|kube|docker)\/.*)$/i;

const SHAPES: [what: string, shape: RegExp][] = [
  ['a private key', /-----BEGIN [A-Z ]{0,30}PRIVATE KEY[A-Z ]{0,10}-----[\w\s+/=:,\\-]*/g],
  ['an access key', /\b(AKIA|ASIA)[A-Z0-9]{16}\b|\bAIza[\w-]{35}/g],
  ['a token', /\b(gh[pousr]_|github_pat_|glpat-|xox[abprs]-|sk-|sk_live_|npm_|deck_)(?=[\w-]{0,40}\d)[\w-]{24,}/g],
  ['a password in an address', /:\/\/[^\s/:@]{1,100}:(?![$<{*])[^\s/@]{6,200}@/g],
];

export const isCredentialName = (file: string): boolean => NAMES.test(file);

/** What in a text looks like a credential, and on which line. A guess: it knows common shapes, and this process's own secrets. */
export function credentialIn(text: string, vars: Variables): { what: string; line: number } | null {
  const places = [
    ...SHAPES.map(([what, shape]) => ({ what, at: text.search(shape) })),
    ...secretsIn(vars).map((secret) => ({ what: 'the value of a secret variable', at: text.indexOf(secret) })),
  ];
  const found = places.find(({ at }) => at >= 0);
  return found ? { what: found.what, line: text.slice(0, found.at).split('\n').length } : null;
}

export const withoutCredentials = (text: string, vars: Variables): string =>
  SHAPES.reduce((masked, [, shape]) => masked.replace(shape, MASK), maskText(text, secretsIn(vars)));
