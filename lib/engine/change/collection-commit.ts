import path from 'node:path';
import type { Knowledge } from '@/lib/engine/knowledge';
import { gitNow } from '@/lib/system/git';

/** The head of the checkout that holds the descriptor. */
export const collectionCommit = ({ workspace, env }: Knowledge): string | null =>
  gitNow(['rev-parse', 'HEAD'], { cwd: path.dirname(workspace.descriptor.file), vars: env.vars })?.trim() ?? null;
