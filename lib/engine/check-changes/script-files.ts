import type { Pattern } from '@/lib/engine/packs/patterns';
import { isRecord, valueAt } from '@/lib/system/yaml-read';
import { commandsIn } from './commands';
import { parseTree } from './formats';
import { shortened } from './source';

export interface NamedScript {
  commands: string[];
  /** The scripts of its file that it needs without naming them in a command, such as prerequisites and variables. */
  needs: string[];
}

export interface ScriptFile {
  scripts: Map<string, NamedScript>;
  /** The script that runs when none is named. */
  first?: string;
  /** Files whose scripts are its own too. */
  includes: string[];
}

export function parseScripts({ format = 'json', key }: Pattern<'runners'>, text: string): ScriptFile {
  if (format === 'make') return parseRules(text);
  const found = valueAt(parseTree(text, { format }), key ? key.split('.') : []);
  const scripts = Object.entries(isRecord(found) ? found : {}).map(([name, script]): [string, NamedScript] => {
    const parts = [script].flat().map((part) => (typeof part === 'string' ? part : JSON.stringify(part)));
    return [name, { commands: parts.flatMap(commandsIn), needs: [] }];
  });
  return { scripts: new Map(scripts), includes: [] };
}

/** What applies to every rule of a file. */
export const WHOLE_FILE = '(the whole file)';
const variablesIn = (text: string): string[] =>
  Array.from(text.matchAll(/(?:\$[({]|\{\{\s*)([\w.-]+)/g), ([, name]) => `$${name}`);

/** Targets with their prerequisites and recipes. A variable is a script named `$NAME`. */
function parseRules(text: string): ScriptFile {
  const file: ScriptFile = { scripts: new Map(), includes: [] };
  const add = (names: readonly string[], commands: string[], needs: string[]): void => {
    for (const name of names) {
      const script = file.scripts.get(name) ?? { commands: [], needs: [WHOLE_FILE] };
      script.commands.push(...commands);
      script.needs.push(...needs);
      file.scripts.set(name, script);
    }
  };
  const words = (part: string): string[] => part.split(/[\s|]+/).filter(Boolean);
  let targets: string[] = [];
  for (const whole of text.replace(/\\\n\s*/g, ' ').split('\n')) {
    const line = shortened(whole).replace(/(?:^|\s)#.*/, '');
    const variable = /^ *(?:export +|override +)?([\w.-]+)\s*[:?+!]*=(.*)/.exec(line);
    const rule = /^([^\s:][^:]*)::?([^;]*);?(.*)/.exec(line);
    if (variable && (targets.length === 0 || !line.startsWith(' '))) {
      const [, name = '', value = ''] = variable;
      // Those that the program itself reads, or hands to every command.
      const isGlobal = /^(?:export |SHELL\b|\.SHELLFLAGS|MAKEFLAGS|\.DEFAULT_GOAL)/.test(line);
      add([isGlobal ? WHOLE_FILE : `$${name}`], [`${name}= ${value.trim()}`], variablesIn(value));
    } else if (/^\s/.test(line))
      add(targets, commandsIn(line.replace(/^\s*@/, '').replace(/\$[({]MAKE[)}]/g, 'make')), variablesIn(line));
    else if (/^-?include\s/.test(line)) file.includes.push(...words(line).slice(1));
    else if (/^\.(?:IGNORE|ONESHELL)\b/.test(line)) add([WHOLE_FILE], [`${line.trim()}=`], []);
    else if (rule) {
      const [, names = '', needs = '', recipe = ''] = rule;
      targets = words(names.replace(/^@/, ''));
      file.first ??= targets.find((name) => !name.startsWith('.'));
      add(targets, commandsIn(recipe), [...words(needs), ...variablesIn(needs + recipe)]);
    }
  }
  return file;
}
