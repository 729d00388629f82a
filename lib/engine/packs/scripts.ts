import path from 'node:path';
import { split } from 'shlex';
import { exists } from '@/lib/system/files';
import { unique } from '@/lib/system/words';

const PIECE = /(?:'[^']*'|"(?:\\.|[^"\\])*"|\\.|[^;|&'"\\])+/gs;
// Up to a comment or a here-document; inside quotes, `#` and `<<` start neither.
const BEFORE_COMMENT = /^(?:'[^']*'|"(?:\\.|[^"\\])*"|\\.|(?!<<|^#|\s#).)*/s;
const SHELL = /^(bash|sh|zsh)$/;
const INTERPRETER = /^(python[23]?|node|ruby|perl|pwsh)$/;
// Only the shell knows what a word with one of these means.
const EXPANDS = /[$*~?`<>(){}[\]=]/;
const PROGRAM = /^[A-Za-z][\w.+-]*$/;
const BUILT_IN =
  /^(cd|pushd|popd|echo|printf|pwd|test|true|false|exit|export|unset|set|shopt|trap|ulimit|umask|wait|read|kill)$/;
const STEERS_THE_SHELL =
  /^(\.|\{|\[\[|source|eval|exec|command|builtin|type|hash|which|alias|function|declare|typeset|local|readonly|let|mapfile|readarray|time|coproc|if|for|while|until|case|select)$/;

/** The words of each simple command. */
function piecesOf(command: string): string[][] {
  return (command.match(PIECE) ?? []).map((piece) => {
    try {
      return split(piece);
    } catch {
      // Not plain words; bash will have its say.
      return [];
    }
  });
}

/** A script that the command runs and that is not there. */
export function missingScript(command: string, cwd: string): string | undefined {
  // What follows a here-document or a comment is not read, and after `cd` the folder is unknown.
  for (const words of piecesOf(command.match(BEFORE_COMMENT)?.[0] ?? '')) {
    if (words.some((word) => /^\(*(cd|pushd)$/.test(word))) break;
    const script = scriptOf(words);
    if (script && !EXPANDS.test(script) && !exists(path.resolve(/* turbopackIgnore: true */ cwd, script)))
      return script;
    // A later one may be built by this, as in "tsc && node dist/test.js".
    if (!BUILT_IN.test(words[0] ?? '')) break;
  }
  return undefined;
}

/** The programs that a command surely needs on PATH. The list ends where only the shell can tell. */
export function programsOf(command: string): string[] {
  const code = command.match(BEFORE_COMMENT)?.[0] ?? '';
  const unquoted = code.replace(/'[^']*'|"(?:\\.|[^"\\])*"/gs, '');
  // A fallback, a function or another PATH may stand in for any of them.
  if (/\|\||\(|PATH=/.test(unquoted)) return [];
  const firsts = piecesOf(code).flatMap((words) => words.find((word) => !/^(!|\w+=.*)$/s.test(word)) ?? []);
  const end = firsts.findIndex((word) => STEERS_THE_SHELL.test(word));
  return firsts.slice(0, end < 0 ? undefined : end).filter((word) => PROGRAM.test(word) && !BUILT_IN.test(word));
}

function scriptOf([program = '', ...args]: string[]): string | undefined {
  if (program.includes('/')) return program;
  const inline = SHELL.test(program) ? /^-\w*[cos]$/ : /^-(\w*[cemp]|[EIrWX]|-?[\w-]{3,})$/;
  if (!SHELL.test(program) && !INTERPRETER.test(program)) return undefined;
  const position = args.findIndex((arg) => !arg.startsWith('-'));
  // After an option that takes code or a value, the next word is no script.
  return args.slice(0, position).some((arg) => inline.test(arg) || arg === '-') ? undefined : args[position];
}

/** Every word of a command that could be a path, quoted or not. */
export function wordsOf(command: string): string[] {
  const words = [...piecesOf(command).flat(), ...command.split(/[\s'"=;|&<>()`]+/)];
  const isPath = (word: string): boolean => word.split('/').every((segment) => Buffer.byteLength(segment) < 256);
  return [...new Set(words)].filter((word) => word !== '' && word.length < 1024 && isPath(word));
}

/** The files that a command runs, sources, or gives a tool as its configuration. */
function scriptsRunBy(command: string): string[] {
  return piecesOf(command.replaceAll('\n', ';')).flatMap((given) => {
    const words = given.slice(
      Math.max(
        0,
        given.findIndex((word) => !/^(!|\w+=.*)$/s.test(word)),
      ),
    );
    const configured = words.flatMap((word, index) =>
      /^(?:\.|source|-[cf]|--(?:config|rcfile|file))$/.test(word)
        ? (words[index + 1] ?? [])
        : (/^--(?:config|rcfile)=(.+)/.exec(word)?.[1] ?? []),
    );
    return [scriptOf(words) ?? [], configured].flat().filter((word) => word.length < 256);
  });
}

const READ_BY: Record<string, string> = {
  make: 'Makefile',
  just: 'justfile',
  npm: 'package.json',
  pnpm: 'package.json',
  yarn: 'package.json',
};

/** Those, every other word that looks like a script, and the file in which a task runner finds its commands. */
export function scriptsNamedBy(command: string): string[] {
  const words = wordsOf(command);
  const implied = Object.entries(READ_BY).flatMap(([program, file]) => (words.includes(program) ? file : []));
  return unique([...scriptsRunBy(command), ...words.filter((word) => SCRIPT_NAME.test(word)), ...implied]);
}

export const SCRIPT_NAME = /\.(?:sh|bash|zsh|py|[cm]?[jt]s|rb|pl|ps1|mk)$|(?:^|\/)Makefile$/;
