import { type Dirent, readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { parseEnv } from 'node:util';
import type { Variables } from '@/lib/system/environment';
import { ancestorsOf, isFile, isInside } from '@/lib/system/files';
import { secretsIn } from '@/lib/system/secrets';

const ENV_FILE = /^\.env(rc)?$|^\.env\.|\.env$/;
const SAMPLE = /example|sample|template/;

/** The usual passwords of a developer's own database. Masking them would only garble a log. */
const COMMON_PASSWORD =
  /^(postgres(ql)?|passw(or)?d|secret|changeme|example|default|develop(ment)?|testing|mariadb|rabbitmq|minioadmin)$/i;

/** The secrets that a gate in this folder may load for itself: those of the `.env` files from one level below it up to the root. */
export function secretsOfEnvFiles(root: string, cwd: string): string[] {
  const above = ancestorsOf(cwd).filter((dir) => dir === cwd || isInside(root, dir));
  const below = entriesOf(cwd).flatMap((entry) =>
    entry.isDirectory() && entry.name !== 'node_modules' ? [path.join(cwd, entry.name)] : [],
  );
  return [...above, ...below]
    .flatMap((dir) =>
      entriesOf(dir).flatMap(({ name }) => (ENV_FILE.test(name) && !SAMPLE.test(name) ? [path.join(dir, name)] : [])),
    )
    .filter(isFile)
    .flatMap((file) => secretsIn(parseEnv(textOf(file)) as Variables))
    .filter((secret) => !COMMON_PASSWORD.test(secret));
}

/** Not `readText`: a file that is not UTF-8 has secrets too. */
const textOf = (file: string): string => orElse('', () => new TextDecoder().decode(readFileSync(file)));

const entriesOf = (dir: string): Dirent[] => orElse([], () => readdirSync(dir, { withFileTypes: true }));

/** What deck cannot read, the gate cannot either. */
function orElse<T>(fallback: T, read: () => T): T {
  try {
    return read();
  } catch {
    return fallback;
  }
}
