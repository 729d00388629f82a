import { parseXml, XmlElement } from '@rgrove/parse-xml';
import { type ParseError, parse as parseJson } from 'jsonc-parser/lib/esm/main.js';
import { parse as parseToml } from 'smol-toml';
import { parseDocument } from 'yaml';
import type { Format } from '@/lib/engine/packs/schemas/patterns';
import { isRecord } from '@/lib/system/yaml-read';
import { Source } from './source';

/** One value of a file. A list gives one for each item, under the same key. */
export interface Setting {
  /** With dots between its parts. */
  key: string;
  value: string;
}

export interface Reading {
  format: Format;
  language?: Source['language'];
  namedBy?: readonly string[];
}

/** A file as maps, lists and values. Undefined for one that is broken. */
export function parseTree(text: string, reading: Reading): unknown {
  if (text.trim() === '') return {};
  try {
    return PARSERS[reading.format](text, reading) ?? {};
  } catch {
    return undefined;
  }
}

const linesIn = (text: string): string[] =>
  text
    .split('\n')
    .map((line) => line.trim())
    .filter((line) => line !== '' && !line.startsWith('#'));

const PARSERS: Record<Format, (text: string, reading: Reading) => unknown> = {
  json(text) {
    const errors: ParseError[] = [];
    const tree: unknown = parseJson(text, errors, { allowTrailingComma: true, allowEmptyContent: true });
    if (errors.length > 0) throw new SyntaxError('It is not JSON.');
    return tree;
  },
  yaml(text) {
    const document = parseDocument(text, { merge: true, uniqueKeys: false, logLevel: 'silent' });
    if (document.errors[0]) throw document.errors[0];
    // An alias may hold itself, and JSON refuses that.
    return JSON.parse(JSON.stringify(document.toJS({ maxAliasCount: 1000 })));
  },
  toml: (text) => parseToml(text),
  ini: parseIni,
  xml(text, { namedBy = [] }) {
    const { root } = parseXml(text, { ignoreUndefinedEntities: true });
    return root && xmlTree(root, namedBy);
  },
  code: (text, { language }) => parseCode(new Source(text, language)),
  lines: (text, { language }) => linesIn(new Source(text, language).code),
  ignore: linesIn,
};

function parseIni(text: string): unknown {
  const sections = new Map<string, Map<string, string[]>>();
  let [section, values, indent] = [new Map<string, string[]>(), [] as string[], Number.POSITIVE_INFINITY];
  sections.set('', section);
  for (const line of text.split('\n')) {
    const content = line.replace(/(?:^|\s)[#;].*/, '').trim();
    if (!content) continue;
    let value = content;
    if (line.search(/\S/) <= indent) {
      const [, name] = /^\[(.*)\]$/.exec(content) ?? [];
      if (name !== undefined) {
        section = sections.get(name) ?? new Map();
        sections.set(name, section);
        indent = Number.POSITIVE_INFINITY;
        continue;
      }
      const [key = ''] = content.split(/[=:]/, 1);
      [value, values, indent] = [content.slice(key.length + 1), section.get(key.trim()) ?? [], line.search(/\S/)];
      section.set(key.trim(), values);
    }
    for (const item of value.split(',')) if (item.trim()) values.push(item.trim());
  }
  return Object.fromEntries(
    [...sections].flatMap(([name, keys]) => (keys.size ? [[name, Object.fromEntries(keys)]] : [])),
  );
}

function xmlTree(element: XmlElement, namedBy: readonly string[]): unknown {
  const children = element.children.filter((child) => child instanceof XmlElement);
  const name = namedBy
    .map((key) => element.attributes[key] ?? children.find((child) => child.name === key)?.text.trim())
    .find(Boolean);
  const inside = children.length > 0 ? children.map((child) => xmlTree(child, namedBy)) : [element.text.trim()];
  const attributes = Object.entries(element.attributes).map(([key, value]) => ({ [key]: value }));
  return { [name ? `${element.name}.${name}` : element.name]: [...attributes, ...inside] };
}

/** A program that is mostly one nested value. Each piece between commas stands under the keys of the brackets around it. */
function parseCode({ code, bare }: Source): unknown {
  const found: Record<string, string>[] = [];
  // A name that is called or assigned to is a key only where no other key is.
  let level = { keys: [] as string[], name: '', key: '', assigned: '' };
  const outer: (typeof level)[] = [];
  let from = 0;
  for (const { 0: sign, index } of `${bare}\n`.matchAll(/[{}[\](),;:\n]|(?<![=!<>])=(?![=>])/g)) {
    const piece = code
      .slice(from, index)
      .trim()
      .replace(/^(['"`])(.*)\1$/s, '$2');
    from = index + 1;
    const keys = level.key ? [...level.keys, level.key] : level.keys;
    const name = /[\w$]*$/.exec(piece.slice(-100))?.[0] ?? '';
    if (sign === ':') level.key = piece;
    else if (sign === '=') level.assigned = name;
    else if ('{[('.includes(sign)) {
      if (piece.startsWith('...')) found.push({ [keys.join('.')]: piece });
      if (outer.push(level) > 100) throw new SyntaxError('It is nested too deeply.');
      level = { keys, name: (sign === '(' && name) || level.assigned || level.name, key: '', assigned: '' };
    } else {
      if (piece) found.push({ [keys.join('.') || level.assigned || level.name]: piece });
      if ('}])'.includes(sign)) level = outer.pop() ?? level;
      else if (sign !== '\n' || piece || outer.length === 0) level = { ...level, key: '', assigned: '' };
    }
  }
  return found;
}

export const joinKeys = (above: string, key: string): string => (above && key ? `${above}.${key}` : above + key);

export function settingsIn(tree: unknown, key = ''): Setting[] {
  if (Array.isArray(tree)) return tree.flatMap((item) => settingsIn(item, key));
  if (isRecord(tree) && !(tree instanceof Date))
    return Object.entries(tree).flatMap(([name, below]) => settingsIn(below, joinKeys(key, name)));
  const value = String(tree ?? '').trim();
  // The options of a command line are a list too.
  return (value.startsWith('-') ? value.split(/\s+(?=-)/) : [value]).map((each) => ({ key, value: each }));
}
