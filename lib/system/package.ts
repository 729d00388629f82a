import path from 'node:path';
import { version } from '@/package.json';

export const VERSION: string = version;

/** A file that ships with deck. `bin/deck.cjs` names the package's folder, which no bundle can know. */
export function packagePath(...parts: string[]): string {
  return path.join(/* turbopackIgnore: true */ process.env.DECK_PACKAGE_ROOT ?? process.cwd(), ...parts);
}
