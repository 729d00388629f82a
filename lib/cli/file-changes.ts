import type { FileChange } from '@/lib/system/file-plan';
import { columns, paint } from '@/lib/text/format';

const PLANNED = { created: 'would create', edited: 'would edit', overwritten: 'would overwrite', kept: 'would keep' };

/** Names each file that a command wrote, or would write. */
export function renderFiles(files: readonly FileChange[], dryRun = false): string[] {
  const rows = files.map(({ file, change }) => [
    paint(change === 'overwritten' ? 'yellow' : 'dim', dryRun ? PLANNED[change] : change),
    file,
  ]);
  return columns(rows, '  ');
}

export const renderNewRepository = (dir: string | null): string[] =>
  dir === null ? [] : ['', `The collection in ${dir} is now a git repository, with a first commit on main.`];
