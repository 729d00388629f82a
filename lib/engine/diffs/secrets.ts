import { credentialsIn } from '@/lib/system/secret-shapes';
import type { Secret } from './schema';

/** These files hold the real values. Their samples, such as `.env.example`, do not. */
const HOLDS_VALUES =
  /(^|\/)(\.env(rc|[._-][^/]+)?|[^/]+\.(env|tfvars)|\.pypirc|\.?(credentials|secrets?)(\.(json|ya?ml|toml|ini|properties))?)$/i;
const IS_SAMPLE =
  /(?<![a-z])(examples?|samples?|templates?|tmpl|tpl|dist|defaults|test(s|ing|data)?|specs?|fixtures?|mocks?|e2e|ci)(?![a-z])/i;

/** The secrets that a file has now, and did not have before. One that only moved is not new. */
export function addedSecrets(file: string, before: string, after: string): Pick<Secret, 'what' | 'line'>[] {
  const found = credentialsIn(after, {
    byName: IS_SAMPLE.test(file) ? 'none' : HOLDS_VALUES.test(file) ? 'all' : 'random',
  });
  const bare = (text: string): string => text.replace(/\s+/g, '');
  const earlier = found.length > 0 ? bare(before) : '';
  const lines = new Map<number, string>();
  let [line, counted] = [1, 0];
  for (const { what, start, end } of found) {
    if (earlier.includes(bare(after.slice(start, end)))) continue;
    for (; counted < start; counted++) if (after[counted] === '\n') line++;
    lines.set(line, what);
  }
  return [...lines].map(([line, what]) => ({ what, line }));
}
