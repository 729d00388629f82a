import { localActor } from '@/lib/cli/actor';
import { call } from '@/lib/operations/call';
import { createContext } from '@/lib/operations/context';
import type { OutputOf } from '@/lib/operations/operation';
import { showStatus } from '@/lib/operations/workspace/status';
import type { Environment } from '@/lib/system/environment';
import { isDeckError, messageOf } from '@/lib/system/errors';
import { type FileStamps, withFileStamps } from '@/lib/system/file-stamps';

export interface Reading {
  /** A text says why there is none. */
  status: OutputOf<typeof showStatus> | string;
  stateDir: string | null;
  stamps: FileStamps;
}

/** Never fails: the host shows nothing of a command that does. */
export async function readStatus(env: Environment): Promise<Reading> {
  const context = createContext(env, localActor(env));
  let stateDir: string | null = null;
  const [status, stamps] = await withFileStamps(async () => {
    try {
      stateDir = context.knowledge.location.stateDir;
      return await call(showStatus, context, {});
    } catch (error) {
      return isDeckError(error) && error.code === 'no_workspace'
        ? 'no workspace'
        : `run "deck doctor": ${messageOf(error)}`;
    }
  });
  return { status, stateDir, stamps };
}
