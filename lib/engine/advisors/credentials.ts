import type { Variables } from '@/lib/system/environment';
import { firstCredential } from '@/lib/system/secret-patterns';
import { secretsIn } from '@/lib/system/secrets';

const NAMES =
  /(^|\/)(\.env(?!\.(example|sample|template)$)(\..*)?|[._]netrc|\.(npmrc|pypirc|pgpass|git-credentials|htpasswd)|id_(rsa|dsa|ecdsa|ed25519)|\.?(credentials?|secrets?|auth|tokens?)(\.(json|ya?ml|toml|ini|txt))?|kubeconfig|.*\.(pem|key|p12|pfx|jks|keystore|kdbx|tfstate|tfvars)|\.(ssh|aws|gnupg|kube|docker)\/.*)$/i;

export const isCredentialName = (file: string): boolean => NAMES.test(file);

/** What in a text looks like a credential, and on which line. A guess: it knows common shapes, and this process's own secrets. */
export function credentialIn(text: string, vars: Variables): { what: string; line: number } | null {
  const places = [
    ...[firstCredential(text) ?? []].flat(),
    ...secretsIn(vars).map((secret) => ({ what: 'the value of a secret variable', at: text.indexOf(secret) })),
  ];
  const found = places.find(({ at }) => at >= 0);
  return found ? { what: found.what, line: text.slice(0, found.at).split('\n').length } : null;
}
