import type { Knowledge } from '@/lib/engine/knowledge';
import { git } from '@/lib/system/git';

/** Asks git about a team server's clone. Null when it cannot say: a broken clone must not stop a backup. */
export async function askClone({ location, env }: Knowledge, ...args: string[]): Promise<string | null> {
  if (!location.hosted) return null;
  return git(args, { cwd: location.hosted.clone, vars: env.vars }).then(
    (answer) => answer.trim(),
    () => null,
  );
}
