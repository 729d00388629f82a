import { packagePath } from '@/lib/system/package';

/** Starts this very deck again, whether or not it is on PATH. */
export const selfCommand = (): [string, string] => [process.execPath, packagePath('bin', 'deck.cjs')];
