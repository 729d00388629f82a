import { spawn } from 'node:child_process';
import { constants } from 'node:os';
import { createInterface } from 'node:readline/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import { candidatesFor } from '@/lib/cli/completion/candidates';
import { asTyped, readTyped, wordsOf } from '@/lib/cli/completion/line';
import { describeRefusal } from '@/lib/cli/refusal';
import { selfCommand } from '@/lib/cli/self';
import { type CreateProgram, Terminal } from '@/lib/cli/terminal';
import { explainSystemError, isDeckError } from '@/lib/system/errors';
import { paint } from '@/lib/text/format';
import { asksView, helpView, statusView } from './views';
import { commandOf, WORDS, wordFor } from './words';

const USAGE_ERROR = 2;
const WATCH_SECONDS = { usual: 2, least: 0.2, most: 3600 };
const CLEAR_SCREEN = '\u001b[H\u001b[2J';

/** Each command is a process of its own, so it reads the files anew and takes Ctrl-C as it would in a shell. */
export class ConsoleSession {
  constructor(
    private readonly terminal: Terminal,
    private readonly scope: string | undefined,
    private readonly createProgram: CreateProgram,
  ) {}

  /** Returns the exit code: that of the last line which failed, when the lines come from a pipe. */
  async repl(): Promise<number> {
    const { stdin: input, stdout: output } = process;
    const isTyped = input.isTTY === true && output.isTTY === true;
    if (isTyped) {
      await this.show(statusView);
      this.terminal.print(['', paint('dim', '"help" lists the words; "q" leaves.')]);
    }
    const completer = (line: string): Promise<[string[], string]> => this.complete(line);
    const lines = createInterface({ input, ...(isTyped && { output, completer, prompt: 'deck> ', historySize: 500 }) });
    lines.on('SIGINT', () => {
      lines.write(null, { ctrl: true, name: 'e' });
      lines.write(null, { ctrl: true, name: 'u' });
    });
    let [failure, isOpen] = [0, true];
    lines.on('close', () => {
      isOpen = false;
    });
    if (isTyped) lines.prompt();
    for await (const line of lines) {
      if (isTyped) input.pause().setRawMode(false);
      // A command must not eat the piped lines that follow it.
      const code = await this.run(line, isTyped ? 'inherit' : 'ignore');
      if (code === 'quit') break;
      failure = code || failure;
      if (isTyped && isOpen) {
        input.setRawMode(true).resume();
        lines.prompt();
      }
    }
    lines.close();
    if (!isTyped) input.destroy();
    return isTyped ? 0 : failure;
  }

  async run(line: string, stdin: 'inherit' | 'ignore'): Promise<number | 'quit'> {
    const typed = wordsOf(line.trimStart().startsWith('#') ? '' : line);
    if (!typed) return this.misused('A quote is left open.');
    const words = typed[0] === 'deck' ? typed.slice(1) : typed;
    const [first, operand, extra] = words;
    if (first === undefined) return 0;
    const word = wordFor(first);
    if (word === 'quit') return 'quit';
    if (word === 'help' && (operand === undefined || isOwnView(operand))) return this.show(async () => helpView());
    if (isOwnView(first) && (word === 'status' ? operand : extra) !== undefined) {
      return this.misused(`That is more than "${first}" takes. See "help".`);
    }
    if (word === 'status') return this.show(statusView);
    if (word === 'asks') return this.show((terminal) => asksView(terminal, operand));
    return word === 'watch' ? this.watch(operand) : this.spawn(commandOf(words), stdin);
  }

  private misused(message: string): number {
    this.terminal.note(`deck: ${message}`);
    return USAGE_ERROR;
  }

  private async show(view: (terminal: Terminal) => Promise<string[]>, lead = ''): Promise<number> {
    const terminal = new Terminal();
    terminal.useScope(this.scope);
    try {
      terminal.print(`${lead}${(await view(terminal)).join('\n')}`);
      return 0;
    } catch (thrown) {
      const error = explainSystemError(thrown);
      if (!isDeckError(error)) throw error;
      process.stdout.write(lead);
      terminal.note(describeRefusal(error));
      return 1;
    } finally {
      await terminal.finish();
    }
  }

  private async watch(given: string | undefined): Promise<number> {
    const { usual, least, most } = WATCH_SECONDS;
    const seconds = Number(given ?? usual);
    if (!(seconds >= least && seconds <= most)) return this.misused(`"watch" takes seconds, from ${least} to ${most}.`);
    const stop = new AbortController();
    const abort = (): void => stop.abort();
    process.once('SIGINT', abort);
    process.stdout.once('error', abort);
    while (!stop.signal.aborted) {
      await this.show(statusView, process.stdout.isTTY ? CLEAR_SCREEN : '');
      this.terminal.print(['', paint('dim', `Every ${seconds} s. Ctrl-C stops.`)]);
      await sleep(seconds * 1000, null, stop).catch(() => {});
    }
    process.stdout.off('error', abort);
    return 0;
  }

  private spawn(args: readonly string[], stdin: 'inherit' | 'ignore'): Promise<number> {
    const [node, bin] = selfCommand();
    const child = spawn(node, [bin, ...this.scoped(args)], { stdio: [stdin, 'inherit', 'inherit'] });
    // A terminal's Ctrl-C reaches the command by itself, and must leave the console standing.
    const interrupt = (): void => void (process.stdin.isTTY || child.kill('SIGINT'));
    const end = (): void => {
      child.once('close', () => process.kill(process.pid, 'SIGTERM')).kill('SIGTERM');
    };
    process.on('SIGINT', interrupt).once('SIGTERM', end);
    return new Promise<number>((resolve, reject) => {
      child
        .on('error', reject)
        .on('exit', (code, signal) => resolve(code ?? 128 + (signal ? constants.signals[signal] : 0)));
    }).finally(() => process.off('SIGINT', interrupt).off('SIGTERM', end));
  }

  private scoped(args: readonly string[]): string[] {
    return [...(this.scope ? ['--scope', this.scope] : []), ...args];
  }

  private async complete(line: string): Promise<[string[], string]> {
    const typed = readTyped(line);
    const { before, current } = typed;
    const words = before[0] === 'deck' || wordFor(before[0]) === 'help' ? before.slice(1) : before;
    const own = words.length === 0 ? WORDS.map(({ names }) => names[0]).filter((name) => name.startsWith(current)) : [];
    const found = await candidatesFor(
      this.createProgram,
      words.length === 0 ? [] : this.scoped(commandOf([...words, current]).slice(0, -1)),
      current,
    );
    const names = [...new Set([...own, ...found.map(({ value }) => value)])].flatMap((name) => asTyped(name, typed));
    const ending = names.length === 1 && !typed.quoted ? ' ' : '';
    return [names.map((name) => `${name}${ending}`), asTyped(current, typed)[0] ?? ''];
  }
}

const isOwnView = (typed: string): boolean => ['status', 'watch', 'asks'].includes(wordFor(typed) ?? '');
