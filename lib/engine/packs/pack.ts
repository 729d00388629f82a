import path from 'node:path';
import type { Detect } from '@/lib/engine/workspace/pack-detect';

export interface Pack {
  /** `<workspace>/<scope>` for a layer, else the folder's name. */
  name: string;
  dir: string;
  kind: 'named' | 'layer' | 'repository';
  /** The scope that it waits for. */
  scope: string | null;
  /** The repository that it belongs to. */
  repo: string | null;
  detect: Detect;
}

/** A pack whose files are not read yet. */
export type PackPlace = Omit<Pack, 'detect'>;

export const publishedDir = (packDir: string): string => path.join(packDir, 'consultations');
