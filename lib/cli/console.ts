import { spawn } from 'node:child_process';
import { constants } from 'node:os';
import path from 'node:path';
import { createInterface } from 'node:readline/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import { NOT_ENFORCED } from '@/lib/engine/toggles/not-enforced';
import { pendingToggles } from '@/lib/operations/toggles/ask-plan';
import { listToggles } from '@/lib/operations/toggles/list';
import { explainSystemError, isDeckError } from '@/lib/system/errors';
import { selfCommand } from '@/lib/system/package';
import { columns, paint, plain, section } from '@/lib/text/format';
import { candidatesFor, parseTypedLine, quoteForLine, splitWords } from './completion';
import { describeRefusal } from './refusal';
import { type CreateProgram, Terminal } from './terminal';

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
    const typed = splitWords(line.trimStart().startsWith('#') ? '' : line);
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
    const typed = parseTypedLine(line);
    const { before, current } = typed;
    const words = before[0] === 'deck' || wordFor(before[0]) === 'help' ? before.slice(1) : before;
    const own =
      words.length === 0 ? CONSOLE_WORDS.map(({ names }) => names[0]).filter((name) => name.startsWith(current)) : [];
    const found = await candidatesFor(
      this.createProgram,
      words.length === 0 ? [] : this.scoped(commandOf([...words, current]).slice(0, -1)),
      current,
    );
    const names = [...new Set([...own, ...found.map(({ value }) => value)])].flatMap((name) =>
      quoteForLine(name, typed),
    );
    const ending = names.length === 1 && !typed.quoted ? ' ' : '';
    return [names.map((name) => `${name}${ending}`), quoteForLine(current, typed)[0] ?? ''];
  }
}

const isOwnView = (typed: string): boolean => ['status', 'watch', 'asks'].includes(wordFor(typed) ?? '');

const HEADLINE_TOGGLES = ['gate_level', 'deploy_mode', 'target'];

async function statusView(terminal: Terminal): Promise<string[]> {
  const { workspace, scope, repo, profile, toggles } = await terminal.call(listToggles, {});
  const { questions } = await terminal.call(pendingToggles, {});
  const { knowledge } = terminal.context;
  const rowsOf = (some: typeof toggles): string[] =>
    columns(
      some.map(({ id, value, layer, enforced }) => [
        id,
        plain(value ?? 'no value'),
        paint('dim', enforced === false ? `${layer}; ${NOT_ENFORCED}` : layer),
      ]),
      '  ',
    );
  return [
    ...columns([
      ['Workspace', knowledge.workspace.name ?? path.basename(workspace)],
      ...(scope ? [['Scope', scope]] : []),
      ...(repo ? [['Repository', repo]] : []),
      ['Session', knowledge.session],
      ['Profile', profile],
      ['To ask', questions.length > 0 ? `${questions.length}; see "asks"` : 'nothing'],
    ]),
    ...section('Main toggles', rowsOf(toggles.filter(({ id }) => HEADLINE_TOGGLES.includes(id)))),
    ...section('Chosen for this task', rowsOf(toggles.filter(({ layer }) => layer === 'task'))),
  ];
}

async function asksView(terminal: Terminal, stage: string | undefined): Promise<string[]> {
  const { questions } = await terminal.call(pendingToggles, { stage });
  if (questions.length === 0) return [`There is nothing to ask${stage ? ` at ${stage}` : ''}.`];
  return [
    ...questions.flatMap(({ id, question, options }) => [
      `${paint('bold', id)}  ${plain(question)}`,
      `  ${plain(options.map(({ value }) => value).join(', '))}`,
    ]),
    '',
    'Answer with: set ID VALUE',
  ];
}

const helpView = (): string[] => [
  ...columns(
    CONSOLE_WORDS.map(({ names, usage, about }) => [`${names.join(', ')} ${usage}`.trim(), paint('dim', about)]),
  ),
  '',
  'Any deck command works too, without "deck". "--help" lists them, and Tab completes.',
];

/** The console's own words, which come before deck's commands. */
const CONSOLE_WORDS = [
  { names: ['status', 'st'], usage: '', about: 'where you are, and what is decided' },
  { names: ['watch'], usage: '[seconds]', about: 'the status, kept fresh until Ctrl-C' },
  { names: ['toggles', 't'], usage: '[stage]', about: 'every toggle and its value' },
  { names: ['explain', 'x'], usage: 'ID', about: 'why a toggle has its value' },
  { names: ['set'], usage: 'ID VALUE [layer]', about: 'record a value' },
  { names: ['profile'], usage: '[name]', about: 'list the profiles, or apply one' },
  { names: ['asks'], usage: '[stage]', about: 'the decisions that are still open' },
  { names: ['help', 'h', '?'], usage: '[command]', about: 'this list, or the help of a command' },
  { names: ['quit', 'q', 'exit'], usage: '', about: 'leave' },
] as const;

const wordFor = (typed: string | undefined): (typeof CONSOLE_WORDS)[number]['names'][0] | undefined =>
  CONSOLE_WORDS.find(({ names }) => names.some((name) => name === typed))?.names[0];

/** The deck command that a line stands for. */
function commandOf(words: readonly string[]): string[] {
  const [first, ...rest] = words;
  const flagged = (at: number, flag: string): string[] =>
    rest.length > at && !rest.slice(0, at + 1).some((word) => word.startsWith('--'))
      ? rest.toSpliced(at, 0, flag)
      : rest;
  switch (wordFor(first)) {
    case 'toggles':
    case 'asks':
      return ['toggle', 'list', ...flagged(0, '--stage')];
    case 'explain':
      return ['toggle', 'explain', ...rest];
    case 'set':
      return ['toggle', 'set', ...flagged(2, '--at')];
    case 'profile':
      return ['toggle', 'profile', ...flagged(1, '--at')];
    case 'help':
      return [...(rest.length > 0 ? commandOf(rest) : []), '--help'];
    default:
      return first === 'scope' && rest.length === 0 ? ['scopes'] : [...words];
  }
}
