import { InvalidArgumentError } from 'commander';
import type { Context } from '@/lib/operations/context';
import { ProgressLines } from './progress';
import type { JsonFlag } from './terminal';

const STOP_SIGNALS = { SIGINT: 130, SIGTERM: 143, SIGHUP: 129 } as const;

/** Runs an operation that runs gates: shows its progress, and passes a signal on. `stopped.reason` is then the exit code. */
export async function watched<T>(
  flags: JsonFlag,
  work: (hooks: Pick<Context, 'signal' | 'onProgress'>) => Promise<T>,
): Promise<{ result: T; stopped: AbortSignal }> {
  const stop = new AbortController();
  // The gates have process groups of their own, so a terminal's Ctrl-C reaches only deck.
  for (const [signal, code] of Object.entries(STOP_SIGNALS)) process.on(signal, () => stop.abort(code));
  const progress = new ProgressLines(flags.json ? process.stderr : process.stdout);
  const result = await work({ signal: stop.signal, onProgress: progress.report }).finally(() => progress.stop());
  return { result, stopped: stop.signal };
}

export function parseCount(text: string): number {
  if (!/^[1-9]\d*$/.test(text)) throw new InvalidArgumentError('Use a whole number from 1.');
  return Number(text);
}
