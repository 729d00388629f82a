import * as z from 'zod';
import { DeckError, formatSource, type Source } from '@/lib/system/errors';
import { sourceSchema } from '@/lib/system/problems';

/** One id that several packs declare: an overlay with `overrides: true`, a collision without. */
export interface Overlap {
  kind: 'toggle' | 'gate';
  id: string;
  packs: string[];
  /** The earlier declaration, then the later. */
  sources: [Source, Source];
}

export const overlapSchema = z.object({
  kind: z.enum(['toggle', 'gate']),
  id: z.string(),
  packs: z.array(z.string()),
  sources: z.array(sourceSchema),
});

export function refuseCollisions([collision]: readonly Overlap[]): void {
  if (!collision) return;
  const { kind, id, packs, sources } = collision;
  const message = `The ${kind} "${id}" is declared twice: by ${packs.at(-1)} here, and by ${packs[0]} at ${formatSource(sources[0])}.`;
  throw new DeckError('conflict', message, 'Rename one, or add "overrides: true" to extend the earlier.', sources[1]);
}
