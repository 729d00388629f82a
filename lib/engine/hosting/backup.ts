import path from 'node:path';
import * as z from 'zod';
import type { Knowledge } from '@/lib/engine/knowledge';
import { DATABASE, KEEP_HERE, MARKER } from '@/lib/engine/workspace/records-dir';
import { readJson } from '@/lib/system/files';
import { git } from '@/lib/system/git';

export const BACKUP_FORMAT = 1;
/** In a backup, beside the folder `state`. */
export const MANIFEST = 'backup.json';

export const manifestSchema = z.object({
  format: z.int(),
  /** The version that made it. */
  deck: z.string(),
  made: z.string(),
  /** Null for one machine's own records. */
  server: z.object({ workspace: z.string(), commit: z.string().nullable() }).nullable(),
  /** The SHA-256 of each, by its path in the state folder. */
  files: z.record(z.string(), z.string()),
});
export type Manifest = z.infer<typeof manifestSchema>;

export const lastBackupFile = (stateDir: string): string => path.join(stateDir, 'last-backup.json');

export function lastBackup(stateDir: string): { made: string; file: string } | null {
  return z.object({ made: z.string(), file: z.string() }).safeParse(readJson(lastBackupFile(stateDir))).data ?? null;
}

/** What a restore sets aside, and where it unpacks. */
export const [REPLACED_PREFIX, UNPACKING_PREFIX] = ['replaced-', '.restoring-'];

/** Whether a name at the top of the state folder is state. A new sort of file is, so that no backup can forget it. */
export const isState = (name: string): boolean =>
  !['servers', 'last-backup.json', 'lost+found', MARKER, KEEP_HERE].includes(name) &&
  ![REPLACED_PREFIX, UNPACKING_PREFIX, `${DATABASE}.before-upgrade`].some((start) => name.startsWith(start)) &&
  !name.endsWith('.lock');

/** Asks git about a team server's clone. Null when it cannot say: a broken clone must not stop a backup. */
export async function queryClone({ location, env }: Knowledge, ...args: string[]): Promise<string | null> {
  if (!location.hosted) return null;
  return git(args, { cwd: location.hosted.clone, vars: env.vars }).then(
    (answer) => answer.trim(),
    () => null,
  );
}
