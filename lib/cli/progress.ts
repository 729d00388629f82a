import { clearLine, cursorTo } from 'node:readline';
import type { Progress } from '@/lib/operations/context';
import { paint } from '@/lib/text/format';
import { mark } from '@/lib/text/marks';

const FRAMES = '⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏';

/** Prints a line for each finished step. On a terminal, a last line shows what is under way and for how long. */
export class ProgressLines {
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
      this.stream.write(state === 'note' ? `${step}\n` : `${mark(state)} ${step}  ${paint('dim', detail ?? '')}\n`);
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
