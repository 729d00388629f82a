import { maskOutput } from '@/lib/system/mask';
import { stampOf } from '@/lib/system/names';

/** `YYYYMMDD-HHMMSS-` and the start of the text. With its signs gone, a secret in an id could not be masked later. */
export function idFor(words: string, at: string, isTaken: (id: string) => boolean): string {
  const dashed = maskOutput(words)
    .slice(0, 40)
    .normalize('NFKD')
    .replace(/\p{M}/gu, '')
    .toLowerCase()
    .replace(/[^a-z0-9]+/g, '-')
    .replace(/^-|-$/g, '');
  const stem = `${stampOf(at)}-${dashed || 'question'}`;
  for (let count = 1; ; count++) {
    const id = count === 1 ? stem : `${stem}-${count}`;
    if (!isTaken(id)) return id;
  }
}
