import path from 'node:path';
import { exists, readText, updateText } from '@/lib/system/files';
import { unique } from '@/lib/system/words';
import type { Workspace } from './workspace';

const listFile = ({ stateDir }: Workspace): string => path.join(stateDir, 'created-by-gates');
const pathsIn = (text: string | null): string[] => text?.split('\0').filter(Boolean) ?? [];

/** The files on this machine that gates with `outputs` were seen to create. */
export const createdFiles = (workspace: Workspace): string[] => pathsIn(readText(listFile(workspace)));

export const recordCreatedFiles = (workspace: Workspace, files: readonly string[]): Promise<void> =>
  updateText(listFile(workspace), (text) =>
    unique([...pathsIn(text), ...files])
      .filter(exists)
      .join('\0'),
  );
