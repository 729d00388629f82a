import type { Argument, Command, Option } from 'commander';
import { split } from 'shlex';
import { listNames, type NameKind } from '@/lib/operations/workspace/names';
import { explainSystemError, isDeckError } from '@/lib/system/errors';
import { type CreateProgram, Terminal } from './terminal';

interface Candidate {
  value: string;
  description?: string;
}

/** What a flag or an argument takes, by `command name` or by its name alone. A new `--task` or `<repo>` needs no line. */
const KINDS = new Map<string, NameKind>(
  Object.entries({
    repo: ['repo', 'repos', 'edge from', 'edge to', 'impact why'],
    task: ['task', 'tasks', 'needed-by', 'depends-on', 'board id', 'board a', 'board b'],
    scope: ['scope', 'scope name'],
    toggle: ['toggle id'],
    value: ['toggle value'],
    profile: ['toggle name'],
    layer: ['toggle at'],
    stage: ['toggle stage', 'board stage'],
    group: ['toggle group'],
    level: ['level', 'from-level'],
    gate: ['gate only'],
    pack: ['ask into'],
  }).flatMap(([kind, names]) => names.map((name) => [name, kind as NameKind] as const)),
);

/** Where the words so far have led in the command tree. */
interface Position {
  command: Command;
  group: string;
  options: readonly Option[];
  operands: string[];
  /** The flag that takes the next word. */
  taking: Option | undefined;
  scope: string | undefined;
}

function positionAfter(program: Command, words: readonly string[]): Position {
  const position: Position = {
    command: program,
    group: '',
    options: program.options,
    operands: [],
    taking: undefined,
    scope: undefined,
  };
  let hasValue = false;
  for (const word of words) {
    const { command, taking } = position;
    if (word.startsWith('-')) {
      const option = position.options.find(({ long, short }) => long === word || short === word);
      [position.taking, hasValue] = [option?.required || option?.optional ? option : undefined, false];
    } else if (taking && (!hasValue || taking.variadic)) {
      if (command === program) position.scope = word;
      [position.taking, hasValue] = [taking.variadic ? taking : undefined, true];
    } else {
      const sub = position.operands.length === 0 && command.commands.find((each) => each.name() === word);
      if (!sub) position.operands.push(word);
      // `toggle --task T get ID` also takes the group's flags after the verb.
      else
        position.options = [
          ...sub.options,
          ...(command !== program && command.registeredArguments.length === 0 ? command.options : []),
        ];
      if (sub) [position.command, position.group] = [sub, position.group || word];
    }
  }
  return position;
}

/** What may follow the words of a command line, which lack the leading `deck`. */
export async function candidatesFor(
  createProgram: CreateProgram,
  typed: readonly string[],
  current: string,
): Promise<Candidate[]> {
  const words = typed.filter((word, index) => word !== 'help' || index > 1);
  const terminal = new Terminal();
  const position = positionAfter(await createProgram(words, terminal), words);
  terminal.useScope(position.scope);
  const { command, group, options, operands, taking } = position;

  async function valuesOf(taker: Option | Argument | undefined, lead = ''): Promise<Candidate[]> {
    if (!taker) return [];
    const kind = KINDS.get(`${group} ${taker.name()}`) ?? KINDS.get(taker.name());
    const names = taker.argChoices ?? (kind ? await namesOf(terminal, kind, operands[0]) : []);
    // Repositories may be joined by commas.
    const prefix = kind === 'repo' && taker.variadic ? (/^.*,/.exec(current)?.[0] ?? lead) : lead;
    return names.map((name) => ({ value: `${prefix}${name}` }));
  }

  async function all(): Promise<Candidate[]> {
    const [lead, flag] = /^(--[\w-]+)=/.exec(current) ?? [];
    if (lead)
      return valuesOf(
        options.find(({ long }) => long === flag),
        lead,
      );
    if (current.startsWith('-')) {
      const shown = options.filter(({ hidden }) => !hidden);
      const flags = shown.flatMap(({ long, description }) => (long ? [{ value: long, description }] : []));
      return [...flags, { value: '--help', description: 'show help' }];
    }
    if (taking) return valuesOf(taking);
    const { registeredArguments: args } = command;
    const verbs = operands.length === 0 ? command.createHelp().visibleCommands(command) : [];
    return [
      ...verbs.map((verb) => ({ value: verb.name(), description: verb.description() })),
      ...(await valuesOf(args[operands.length] ?? args.find(({ variadic }) => variadic))),
    ];
  }
  return (await all()).filter(({ value }) => value.startsWith(current) && !/\p{Cc}/u.test(value));
}

/** Outside a workspace, or over a broken file, there is nothing to offer. The command itself will say why. */
function namesOf(terminal: Terminal, kind: NameKind, toggle: string | undefined): Promise<string[]> {
  return terminal.call(listNames, { kind, toggle }).catch((error: unknown) => {
    if (!isDeckError(explainSystemError(error))) throw error;
    return [];
  });
}

/** A line up to the cursor. */
interface TypedLine {
  before: string[];
  /** The word under the cursor, without its quoting. */
  current: string;
  /** The cursor is inside an open quote. */
  quoted: boolean;
}

/** Null when a quote or an escape is left open. */
export function splitWords(line: string): string[] | null {
  try {
    return split(line);
  } catch {
    return null;
  }
}

export function parseTypedLine(line: string): TypedLine {
  for (const closer of ['', '"', "'"]) {
    // The extra letter makes a word of an empty one.
    const words = splitWords(`${line}x${closer}`);
    if (words) return { before: words.slice(0, -1), current: words.at(-1)?.slice(0, -1) ?? '', quoted: closer !== '' };
  }
  return { before: [], current: '', quoted: false };
}

/** A name as it must be typed, so that a task such as `#31` or `$(x)` stays text. Empty where it cannot be. */
export function quoteForLine(name: string, { quoted }: TypedLine): string[] {
  if (!quoted) return [name.replace(/[^\p{L}\p{N}_@%+=:,./-]/gu, '\\$&')];
  return /["'`$\\!]/.test(name) ? [] : [name];
}
