import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import type { Variables } from '@/lib/system/environment';
import { DeckError } from '@/lib/system/errors';
import { LIMITS } from '@/lib/system/limits';
import { maskOutput } from '@/lib/system/mask';
import { secretsIn } from '@/lib/system/secrets';

const TIMEOUT_SECONDS = 60;

/** Runs a board source's command, and returns the JSON that it prints. */
export async function runBoardCommand(command: string, cwd: string, vars: Variables): Promise<unknown> {
  const failure = (what: string): DeckError =>
    new DeckError(
      'unavailable',
      maskOutput(`Its command ${what}.`, secretsIn(vars)),
      `Run the command in ${cwd}: it should print a JSON list of tasks.`,
    );
  const options = {
    cwd,
    env: vars as NodeJS.ProcessEnv,
    timeout: TIMEOUT_SECONDS * 1000,
    killSignal: 'SIGKILL',
    maxBuffer: LIMITS.textFileBytes,
  } as const;
  const running = promisify(execFile)('bash', ['-c', command], options);
  running.child.stdin?.end();
  const { stdout } = await running.catch((error: { killed?: boolean; code?: unknown; stderr?: string }) => {
    const lastLines = error.stderr?.trim().split('\n').at(-1)?.slice(0, 200);
    throw failure(
      error.killed
        ? `did not end within ${TIMEOUT_SECONDS} s`
        : `failed with ${error.code}${lastLines ? ` (${lastLines})` : ''}`,
    );
  });
  try {
    return JSON.parse(stdout);
  } catch {
    throw failure(stdout.trim() ? 'printed something that is not JSON' : 'printed nothing');
  }
}
