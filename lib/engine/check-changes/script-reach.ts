import { posix } from 'node:path';
import type { Pattern, Patterns } from '@/lib/engine/packs/patterns';
import { globMatcher } from '@/lib/system/glob';
import type { ChangeSet } from './change-set';
import { commandIs, commandsIn } from './commands';
import { folderOf, nameOf, readTexts, type Side } from './finding';
import { parseScripts, type ScriptFile } from './script-files';

type Runner = Pattern<'runners'>;

/** A named script, or a whole file, that a gate runs. */
export interface Script {
  file: string;
  /** Empty for a whole file. */
  name: string;
  /** The first gate that reaches it. */
  gate: string;
  /** Set for a whole file that is not a shell script. */
  program?: string;
  steps: Step[];
  /** What runs with it though no command of it says so. */
  needs: Script[];
}

export interface Step {
  command: string;
  /** The named scripts that it runs. */
  calls: Script[];
}

/** A wish to follow the scripts with these names, or a whole file, once the file is read. */
interface Call {
  file: string;
  runner?: Runner;
  names: string[];
  /** Where its commands run. */
  dir: string;
  gate: string;
  into: Script[];
}

export const scriptKey = ({ file, name }: Pick<Script, 'file' | 'name'>): string => `${file}\0${name}`;

const isShellScript = (file: string, text: string): boolean =>
  /\.(?:ba|z)?sh$/.test(file) || /^#!.*\b(?:ba|z|da)?sh\b/.test(text.slice(0, 200));

/** All that the gates run on one side. Each level of calls costs one read. */
export async function reachedScripts(set: ChangeSet, patterns: Patterns, side: Side): Promise<Map<string, Script>> {
  const reach = new Reach(patterns, new Set(await set.paths(side)));
  for (const { id, command, dir } of set.gates) reach.stepsOf(commandsIn(command), dir, dir, id);
  while (reach.calls.length > 0) {
    const calls = reach.calls.splice(0);
    const unread = calls.map(({ file }) => file).filter((file) => !reach.texts.has(file));
    const texts = await readTexts(set, side, unread);
    for (const file of unread) reach.texts.set(file, texts.get(file) ?? '');
    for (const call of calls) reach.follow(call);
  }
  return reach.scripts;
}

class Reach {
  readonly scripts = new Map<string, Script>();
  readonly texts = new Map<string, string>();
  readonly calls: Call[] = [];
  private readonly parsed = new Map<string, ScriptFile>();
  private readonly runnerFiles = new Map<Runner, string[]>();
  private readonly included = new Set<string>();

  constructor(
    private readonly patterns: Patterns,
    private readonly paths: ReadonlySet<string>,
  ) {}

  /** `home` is the folder of the file that has the commands. */
  stepsOf(commands: readonly string[], start: string, home: string, gate: string): Step[] {
    let dir = start;
    return commands.map((command) => {
      const step: Step = { command, calls: [] };
      for (const piece of command.split(/[;|&]+/)) {
        const words = piece.split(/[\s'"()`]+/).filter(Boolean);
        if (words[0] === 'cd') dir = resolve(dir, words.at(-1) ?? '');
        for (const file of this.filesRunBy(words, [dir, home, start]))
          this.calls.push({ file, names: [], dir, gate, into: [] });
        for (const runner of this.patterns.runners) {
          const at = words.findIndex((word) => runner.programs?.includes(nameOf(word)));
          if (at < 0) continue;
          const names = words.slice(at + 1, words.includes('--') ? words.indexOf('--') : undefined);
          for (const [file, where] of this.filesOf(runner, names, dir, runner.recursive.test(piece)))
            this.calls.push({ file, runner, names, dir: where, gate, into: step.calls });
        }
      }
      return step;
    });
  }

  follow(call: Call): void {
    const { file, runner, dir, gate, into } = call;
    const text = this.texts.get(file) ?? '';
    if (!runner) {
      const isShell = isShellScript(file, text);
      const script = this.add({ file, name: '', gate, ...(!isShell && { program: text }) }, into);
      if (script && isShell) script.steps = this.stepsOf(commandsIn(text), dir, folderOf(file), gate);
      return;
    }
    const found = this.parsed.get(file) ?? parseScripts(runner, text);
    this.parsed.set(file, found);
    for (const name of namesIn(found, runner, call.names)) {
      const script = this.add({ file, name, gate }, into);
      const { commands = [], needs = [] } = found.scripts.get(name) ?? {};
      if (!script) continue;
      script.steps = this.stepsOf(commands, dir, folderOf(file), gate);
      const names = [...needs, ...(runner.hooks ?? []).map((hook) => hook.replace('*', name))];
      if (names.length > 0) this.calls.push({ ...call, names, into: script.needs });
    }
    for (const other of found.includes.map((each) => resolve(dir, each)).filter((each) => this.paths.has(each))) {
      const key = [other, ...call.names].join('\0');
      if (!this.included.has(key)) this.calls.push({ ...call, file: other });
      this.included.add(key);
    }
  }

  /** Undefined for one that was reached before. */
  private add(given: Omit<Script, 'steps' | 'needs'>, into: Script[]): Script | undefined {
    const known = this.scripts.get(scriptKey(given));
    const script = known ?? { ...given, steps: [], needs: [] };
    into.push(script);
    this.scripts.set(scriptKey(script), script);
    return known ? undefined : script;
  }

  /** Other files in a command are what it checks. */
  private filesRunBy(words: readonly string[], dirs: readonly string[]): string[] {
    const program = words.find((word) => !/^(?:\w+=.*|if|then|do|!|exec|time)$/.test(word));
    if (commandIs(this.patterns, 'parses', words.join(' '))) return [];
    let isNext = false;
    return words
      .flatMap((word) => (word.startsWith('-') ? word.split('=') : word))
      .flatMap((word) => {
        const file = dirs.map((dir) => resolve(dir, word)).find((each) => this.paths.has(each));
        const isRun = isNext || (word.includes('/') && (word === program || program === '$'));
        isNext =
          (isNext && !file && word.match(/^[-$/]|^dirname$/) !== null) ||
          // Among a command's arguments, a dot is a folder.
          (commandIs(this.patterns, 'interpreters', word) && (word !== '.' || word === program));
        const isProduct = (path: string): boolean =>
          commandIs(this.patterns, 'products', posix.relative(dirs.at(-1) ?? '', path));
        return file && isRun && !isProduct(file) ? file : [];
      });
  }

  /** The files in which a runner looks for scripts, each with the folder in which they run. */
  private filesOf(runner: Runner, args: readonly string[], dir: string, isRecursive: boolean): [string, string][] {
    const fileIn = (folder: string): string | undefined =>
      runner.files?.map((name) => resolve(folder, name)).find((file) => this.paths.has(file));
    const values = args.flatMap((word, at) => {
      const value = word.startsWith('-') ? word.split('=')[1] : args[at - 1]?.startsWith('-') && word;
      return value ? resolve(dir, value) : [];
    });
    const given = runner.format === 'make' ? values.find((each) => this.paths.has(each)) : undefined;
    if (given) return [[given, dir]];
    let files = values.flatMap((folder) => fileIn(folder) ?? []);
    if (files.length === 0) {
      let folder = dir;
      while (folder && !fileIn(folder)) folder = folderOf(folder);
      files = [fileIn(folder) ?? []].flat();
      if (isRecursive) {
        const all =
          this.runnerFiles.get(runner) ??
          [...this.paths].filter((file) => runner.files?.includes(nameOf(file)) && this.patterns.isSearched(file));
        this.runnerFiles.set(runner, all);
        files = all.filter((file) => file.startsWith(folder && `${folder}/`));
      }
    }
    return files.map((file) => [file, folderOf(file)]);
  }
}

/** A variable at the start of a path is taken for the folder, and no path leads above the top. */
const resolve = (dir: string, word: string): string =>
  posix.join('/', dir, word.replace(/^\$(?:\{[^}]*\}|\w+)/, '.')).replace(/^\/|\/$/g, '');

function namesIn({ scripts, first }: ScriptFile, { aliases = {} }: Runner, args: readonly string[]): string[] {
  const aliased = new Map(Object.entries(aliases));
  const names = args.flatMap((given) => {
    const word = aliased.get(given) ?? given;
    // A task may name its package or its runner first, as in "web#test".
    const name = [word, word.replace(/^[^:#]*[:#]/, '')].flatMap((each, at) => {
      if (at > 0 && scripts.has(word)) return [];
      if (each.includes('*') && each.split('*').length < 5) return [...scripts.keys()].filter(globMatcher([each]));
      return scripts.has(each) ? each : [];
    });
    return name;
  });
  return first && args.every((word, at) => /^-|=/.test(word) || args[at - 1]?.startsWith('-')) && names.length === 0
    ? [first]
    : names;
}
