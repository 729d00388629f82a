import { clearLine, cursorTo } from 'node:readline';
import type { Context, Progress } from '@/lib/operations/context';
import { paint, statusMark } from '@/lib/text/format';
import type { JsonFlag } from './terminal';

const STOP_SIGNALS = { SIGINT: 130, SIGTERM: 143, SIGHUP: 129 } as const;

/** Runs an operation that runs gates: shows its progress, and passes a signal on. `stopped.reason` is then the exit code. */
export async function runWithProgress<T>(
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

const FRAMES = '⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏';

/** Prints a line for each finished step. On a terminal, a last line shows what is under way and for how long. */
class ProgressLines {
  private readonly running = new Map<string, number>();
  private readonly timer: NodeJS.Timeout | undefined;
  private frame = 0;

  constructor(private readonly stream: NodeJS.WriteStream) {
    this.timer = stream.isTTY ? setInterval(() => this.draw(), 100) : undefined;
  }

  readonly report = ({ step, state, detail }: Progress): void => {
    if (state === 'started') {
      this.running.set(step, Date.now());
    } else {
      this.running.delete(step);
      this.erase();
      this.stream.write(
        state === 'note' ? `${step}\n` : `${statusMark(state)} ${step}  ${paint('dim', detail ?? '')}\n`,
      );
    }
    this.draw();
  };

  stop(): void {
    clearInterval(this.timer);
    this.erase();
  }

  private draw(): void {
    if (!this.stream.isTTY) return;
    this.erase();
    const steps = [...this.running].map(([step, since]) => `${step} ${Math.floor((Date.now() - since) / 1000)} s`);
    const line = `${FRAMES[this.frame++ % FRAMES.length]}    ${steps.join(', ')}`;
    if (steps.length > 0) this.stream.write(line.slice(0, (this.stream.columns || 80) - 1));
  }

  private erase(): void {
    if (!this.stream.isTTY) return;
    cursorTo(this.stream, 0);
    clearLine(this.stream, 0);
  }
}
