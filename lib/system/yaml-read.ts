import {
  type Document,
  isAlias,
  isMap,
  isNode,
  isScalar,
  isSeq,
  LineCounter,
  parseDocument,
  type Scalar,
  type ScalarTag,
  visit,
  type YAMLError,
} from 'yaml';
import { cached } from './cache';
import { DeckError, messageOf, type Source } from './errors';
import { readText } from './files';
import { LIMITS } from './limits';
import { YamlCacheEntry } from './yaml-cache';
import { nestedTooDeep, requireAsTyped, requireExpandable, requireParsable } from './yaml-checks';

export type KeyPath = readonly PropertyKey[];

export interface YamlFile {
  file: string;
  exists: boolean;
  /** Every scalar as the text that was typed: `off` is "off" and `1.10` is "1.10". */
  text: unknown;
  /** Scalars as YAML 1.1 reads them: `off` is false and `22` a number. */
  typed: unknown;
  /** The line of a key or item, or of the nearest one above it that exists. */
  sourceOf(keys: KeyPath): Source;
  /** Where a command keeps what it worked out from this text. */
  cacheEntry?: YamlCacheEntry;
}

// YAML 1.1's booleans without its `y` and `n`, which people use as names.
const WORD_BOOLEANS: ScalarTag = {
  tag: 'tag:yaml.org,2002:bool',
  default: true,
  test: /^(?:[Yy]es|YES|[Nn]o|NO|[Oo]n|ON|[Oo]ff|OFF)$/,
  resolve: (word) => /^(yes|on)$/i.test(word),
};

const FIXES: Partial<Record<YAMLError['code'], string>> = {
  TAB_AS_INDENT: 'Indent with spaces, not tabs.',
  MISSING_CHAR: 'Close the quote or bracket, and keep a space after each colon.',
  BLOCK_AS_IMPLICIT_KEY: 'Line up the keys of one block, and put text that holds ": " in quotes.',
  BAD_SCALAR_START: 'Put the value in quotes.',
  TAG_RESOLVE_FAILED: 'Put a value that starts with "!" in quotes.',
  BAD_DQ_ESCAPE: 'Use single quotes around text that holds a backslash.',
  MULTIPLE_DOCS: 'Remove the second "---".',
};

export const NO_BREAK_SPACE = 'a no-break space, as text copied from a web page does';
export const RETYPE = 'Type an ordinary space in its place.';

// What a parser stumbles over some lines later, or in words that do not name it.
const HIDDEN_CAUSES: [RegExp, string, string][] = [
  [/\r(?!\n)/, 'a carriage return without a line feed', 'Save the file with LF or CRLF line ends.'],
  [/^```/m, 'a Markdown code fence', 'Remove the ``` lines.'],
  [/^[ -]*(?:[\w.-]+:)?\u00a0/m, NO_BREAK_SPACE, RETYPE],
];

function refuseHiddenCause(file: string, content: string): void {
  for (const [pattern, cause, next] of HIDDEN_CAUSES) {
    const offset = content.search(pattern);
    if (offset < 0) continue;
    const line = content.slice(0, offset).split('\n').length;
    throw new DeckError('invalid_file', `This line holds ${cause}.`, next, { file, line });
  }
}

/** The one reader of YAML. A missing or empty file is an empty map. */
export function readYaml(file: string): YamlFile {
  const content = readText(file);
  if (content === null) return { file, exists: false, text: {}, typed: {}, sourceOf: () => ({ file }) };
  return cachedYaml(file, content);
}

/** The same object for as long as the text is the same, so it can stand for that text in the key of a cached value. */
export function cachedYaml(file: string, content: string): YamlFile {
  return cached(`yaml ${file}`, [content], () => {
    const cacheEntry = YamlCacheEntry.of(file, content);
    return cacheEntry
      ? { ...asFile(file, parseOnce(file, content, cacheEntry)), cacheEntry }
      : parseYaml(file, content);
  });
}

export const parseYaml = (file: string, content: string): YamlFile => asFile(file, parse(file, content));

interface Parsed extends Pick<YamlFile, 'text' | 'typed'> {
  lines(): Lines;
}

function parseOnce(file: string, content: string, cacheEntry: YamlCacheEntry): Parsed {
  const onDisk = cacheEntry.read<{ text: unknown; typed?: unknown }>('data');
  if (onDisk)
    return { typed: onDisk.text, ...onDisk, lines: () => cacheEntry.read('lines') ?? parse(file, content).lines() };
  const { text, typed, lines } = parse(file, content);
  const found = lines();
  cacheEntry.write('lines', found);
  cacheEntry.write('data', text === typed ? { text } : { text, typed });
  return { text, typed, lines: () => found };
}

function asFile(file: string, parsed: Parsed): YamlFile {
  let lines: Lines | undefined;
  const sourceOf = (keys: KeyPath): Source => {
    lines ??= parsed.lines();
    return { file, line: lineAt(lines, keys) };
  };
  return { file, exists: true, text: parsed.text, typed: parsed.typed, sourceOf };
}

function parse(file: string, content: string): Parsed {
  requireParsable(file, content);
  const lineCounter = new LineCounter();
  const at = (offset: number): Source => ({ file, line: lineCounter.linePos(offset).line });
  const document = parseDocument(content, {
    lineCounter,
    merge: true,
    uniqueKeys: false,
    prettyErrors: false,
    customTags: [WORD_BOOLEANS],
  });
  const [error] = document.errors;
  if (error?.code === 'RESOURCE_EXHAUSTION') throw nestedTooDeep(at(error.pos[0]));
  if (error) {
    refuseHiddenCause(file, content);
    const fix = FIXES[error.code] ?? 'Check the indentation, quotes and brackets on this line and the one above.';
    throw new DeckError('invalid_file', `This is not valid YAML: ${error.message}.`, fix, at(error.pos[0]));
  }
  // With such line ends, a first comment or value would swallow the whole file, and no parser would object.
  if (content.trimEnd().includes('\r') && !content.trimEnd().includes('\n')) refuseHiddenCause(file, content);
  requireExpandable(document, at);
  const { retyped, targets } = checkKeys(document, at);
  requireAsTyped(document, content, new Set(targets.values()), at);
  const typed = toData(file, document);
  for (const node of retyped) node.value = node.source;
  const lines = (): Lines => linesOf(document, targets, (offset) => lineCounter.linePos(offset).line);
  return { typed, text: retyped.length > 0 ? toData(file, document) : typed, lines };
}

/** Makes every key text, and refuses one that is repeated or an alias that cannot be followed. Returns the scalars that are not text, and where each alias leads. */
function checkKeys(
  document: Document,
  at: (offset: number) => Source,
): { retyped: Scalar[]; targets: Map<unknown, unknown> } {
  const retyped: Scalar[] = [];
  const targets = new Map<unknown, unknown>();
  const anchors = new Map<string, unknown>();
  visit(document, {
    Node(_, node, ancestors) {
      if (!isAlias(node)) {
        if (node.anchor) anchors.set(node.anchor, node);
      } else if (!anchors.has(node.source) || ancestors.some((above) => above === anchors.get(node.source))) {
        const message = `"*${node.source}" names no anchor that ends above it.`;
        throw new DeckError('invalid_file', message, 'If it is text, put it in quotes.', at(node.range?.[0] ?? 0));
      }
      if (isAlias(node)) targets.set(node, anchors.get(node.source));
      if (isScalar(node) && (typeof node.value === 'number' || typeof node.value === 'boolean')) retyped.push(node);
      if (!isMap(node)) return;
      const seen = new Map<unknown, number>();
      for (const { key } of node.items) {
        if (!isScalar(key) || typeof key.value === 'symbol') continue;
        key.value = key.source;
        const offset = key.range?.[0] ?? 0;
        // Such a key is valid YAML, and would silently be another key, at another depth.
        if (/^\u00a0|\u00a0$|:\u00a0/.test(String(key.value))) {
          throw new DeckError('invalid_file', `This line holds ${NO_BREAK_SPACE}.`, RETYPE, at(offset));
        }
        const first = seen.get(key.value);
        if (first !== undefined) {
          const message = `The key "${key.value}" stands twice, on lines ${at(first).line} and ${at(offset).line}.`;
          throw new DeckError('invalid_file', message, 'Keep one, or merge the two.', at(offset));
        }
        seen.set(key.value, offset);
      }
    },
  });
  return { retyped, targets };
}

function toData(file: string, document: Document): unknown {
  try {
    return document.toJS({ maxAliasCount: LIMITS.yamlAliasExpansions }) ?? {};
  } catch (error) {
    const message = `Its anchors cannot be expanded: ${messageOf(error)}.`;
    const next = `Merge only maps with "<<", and stay under ${LIMITS.yamlAliasExpansions} expansions.`;
    throw new DeckError('invalid_file', message, next, { file });
  }
}

export const isRecord = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

/** The value under a path of keys and list indexes; undefined when there is none. */
export function valueAt(data: unknown, keys: KeyPath): unknown {
  let value = data;
  for (const key of keys) {
    if (Array.isArray(value)) value = /^\d+$/.test(String(key)) ? value[Number(key)] : undefined;
    else value = isRecord(value) && Object.hasOwn(value, key) ? value[String(key)] : undefined;
  }
  return value;
}

/** The keys of a map in the file's order, which JavaScript objects lose for keys such as "2". */
export function keysInOrder(yaml: YamlFile, keys: KeyPath): string[] {
  const map = valueAt(yaml.text, keys);
  const names = isRecord(map) ? Object.keys(map) : [];
  if (!names.some((name) => /^\d+$/.test(name))) return names;
  const lines = new Map(names.map((name) => [name, yaml.sourceOf([...keys, name]).line ?? 0]));
  return names.sort((a, b) => (lines.get(a) ?? 0) - (lines.get(b) ?? 0));
}

/** The line on which a key or item starts, and the same for all that it holds. Plain data, so that it can be kept. */
export type Lines = number | [line: number, below: Lines[] | Record<string, Lines>];

/** `targets` says where each alias leads. */
function linesOf(
  document: Document,
  targets: ReadonlyMap<unknown, unknown>,
  lineOf: (offset: number) => number,
): Lines {
  const walk = (marker: unknown, value: unknown, above: number): Lines => {
    const line = isNode(marker) && marker.range ? lineOf(marker.range[0]) : above;
    const node = targets.get(value) ?? value;
    if (isSeq(node)) return [line, node.items.map((item) => walk(item, item, line))];
    if (!isMap(node)) return line;
    const pairs = node.items.flatMap(({ key, value }) =>
      isScalar(key) && typeof key.value === 'string' ? [[key.value, walk(key, value, line)]] : [],
    );
    return [line, Object.fromEntries(pairs)];
  };
  return walk(document.contents, document.contents, 1);
}

/** The line of a key or item, or of the nearest one above it that exists. */
function lineAt(top: Lines, keys: readonly PropertyKey[]): number {
  let lines = top;
  for (const key of keys) {
    if (typeof lines === 'number') break;
    const [, below] = lines;
    const own = Array.isArray(below) ? below[Number(key)] : Object.hasOwn(below, key) ? below[String(key)] : undefined;
    if (own === undefined) break;
    lines = own;
  }
  return typeof lines === 'number' ? lines : lines[0];
}
