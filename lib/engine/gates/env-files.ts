import { readFileSync } from 'node:fs';
import path from 'node:path';
import { parseEnv } from 'node:util';
import { ancestorsOf, everyNameIn, isFile, isInside } from '@/lib/system/files';
import { secretsIn } from '@/lib/system/secrets';

const ENV_FILE = /^\.env(rc)?$|^\.env\.|\.env$/;
const SAMPLE = /example|sample|template/;

/** The secrets that a gate in this folder may load for itself: those of the `.env` files from there up to the root. */
export function secretsOfEnvFiles(root: string, cwd: string): string[] {
  const files = ancestorsOf(cwd)
    .filter((dir) => dir === cwd || isInside(root, dir))
    .flatMap((dir) =>
      everyNameIn(dir)
        .filter((name) => ENV_FILE.test(name) && !SAMPLE.test(name))
        .map((name) => path.join(dir, name)),
    );
  return files.flatMap((file) => secretsIn(parseEnv(textOf(file)) as Record<string, string>));
}

/** What deck cannot read, the gate cannot either. */
function textOf(file: string): string {
  try {
    return isFile(file) ? new TextDecoder().decode(readFileSync(file)) : '';
  } catch {
    return '';
  }
}
