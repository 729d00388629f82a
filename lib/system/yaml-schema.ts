import { distance } from 'fastest-levenshtein';
import * as z from 'zod';
import { cached } from './cache';
import { DeckError } from './errors';
import { expectedValue, parseUntrusted } from './parse';
import type { Problem } from './problems';
import { maskUrl } from './secrets';
import { isRecord, type KeyPath, NO_BREAK_SPACE, RETYPE, valueAt, type YamlFile } from './yaml-read';

/** How a boolean may be spelled, in any case. */
export function parseBoolean(word: string): boolean | undefined {
  if (/^(true|yes|on)$/i.test(word)) return true;
  return /^(false|no|off)$/i.test(word) ? false : undefined;
}

/** Building blocks for the schemas of files that people write. They read a `YamlFile`'s `text`. */
export const field = {
  text: z.string(),
  name: z.string().min(1, 'a name'),
  // `format` tells the JSON Schema generator what the text stands for.
  flag: z
    .stringbool({ truthy: ['true', 'yes', 'on'], falsy: ['false', 'no', 'off'], error: 'true or false' })
    .meta({ format: 'flag' }),
  number: z
    .string({ error: 'a number' })
    .regex(/^-?\d+(\.\d+)?$/, 'a number')
    .transform(Number)
    .meta({ format: 'number' }),
  version: z.string().optional().describe('Customary, and never checked. Write 1.'),
  /** A key with nothing after it is an empty list. */
  list: <T extends z.ZodType>(item: T) => z.array(item).default([]),
  map: <T extends z.ZodType>(value: T) => z.record(z.string(), value).default({}),
  /** One value, or a list of them. */
  oneOrMore: z
    .union([z.string(), z.array(z.string())], { error: 'a value or a list of values' })
    .transform((value) => [value].flat()),
};

/** Reads a file, or a part of it, through a schema. A key that looks like a typo goes to `warnings`. */
export function parseFile<T extends z.ZodType>(
  yaml: YamlFile,
  schema: T,
  warnings: Problem[],
  base: KeyPath = [],
): z.output<T> {
  const data = withoutEmptyKeys(valueAt(yaml.text, base) ?? {}, schema, base, (keys, known) => {
    const message = `deck does not read the key "${String(keys.at(-1))}".`;
    warnings.push({ message, next: `Did you mean "${known}"?`, source: yaml.sourceOf(keys) });
  });
  const { data: parsed, issue } = parseUntrusted(schema, data, { error: expectedValue });
  if (issue) throw shapeError(yaml, [...base, ...issue.path], issue.message);
  return parsed;
}

/** `parseFile` for the large files that most commands read. `name` stands for the schema. */
export function parseFileOnce<T extends z.ZodType>(
  name: string,
  yaml: YamlFile,
  schema: T,
  warnings: Problem[],
): z.output<T> {
  const { parsed, typos } = cached(`${name} ${yaml.file}`, [yaml], () => {
    const onDisk = yaml.cacheEntry?.read<z.output<T>>(name);
    if (onDisk !== undefined) return { parsed: onDisk, typos: [] };
    // Into `warnings` first, since a typo often explains why the file is refused.
    const before = warnings.length;
    const parsed = parseFile(yaml, schema, warnings);
    const typos = warnings.splice(before);
    // The copy on disk holds no typos, so each command checks a file that has one.
    if (typos.length === 0) yaml.cacheEntry?.write(name, parsed);
    return { parsed, typos };
  });
  warnings.push(...typos);
  return parsed;
}

export function shapeError(yaml: YamlFile, keys: KeyPath, expected: string): DeckError {
  const found = valueAt(yaml.text, keys);
  const where = keys.length > 0 ? `"${keys.join('.')}"` : 'The file';
  const key = String(keys.at(-1));
  const refuse = (message: string, next: string): DeckError =>
    new DeckError('invalid_file', message, next, yaml.sourceOf(keys));
  if (found === undefined || found === null) {
    const next = typeof keys.at(-1) === 'number' ? 'Fill in or remove this item.' : `Add "${key}:" with its value.`;
    return refuse(`${where} is missing; expected ${expected}.`, next);
  }
  if (typeof found === 'string' && /^[\w.-]+:\u00a0/.test(found))
    return refuse(`${where} holds ${NO_BREAK_SPACE}.`, RETYPE);
  const seen =
    typeof found === 'string' ? `"${maskUrl(found).slice(0, 60)}"` : Array.isArray(found) ? 'a list' : 'a map';
  const message = `${where} should be ${expected}, but is ${seen}.`;
  if (expected === 'a list' && typeof found === 'string') return refuse(message, `Write "${key}: [${found}]".`);
  if (expected === 'a list') return refuse(message, 'Start each item with "- ".');
  if (expected === 'a map') return refuse(message, 'Write it as indented "key: value" lines.');
  if (expected === 'text') return refuse(message, 'Write one value, in quotes if it holds brackets or ": ".');
  return refuse(message, `Change it to ${expected}.`);
}

/** Drops keys that have nothing after them, which read as absent, and reports near misses on the way. */
function withoutEmptyKeys(
  data: unknown,
  given: z.core.$ZodType,
  keys: KeyPath,
  onTypo: (keys: KeyPath, known: string) => void,
): unknown {
  if (typeof data !== 'object') return data;
  const schema = unwrap(given);
  const below = (value: unknown, inner: z.core.$ZodType, key: PropertyKey): unknown =>
    withoutEmptyKeys(value, inner, [...keys, key], onTypo);
  if (schema instanceof z.ZodArray && Array.isArray(data)) {
    return data.map((item, index) => below(item, schema.element, index));
  }
  if (!isRecord(data)) return data;
  if (schema instanceof z.ZodRecord) {
    // An entry such as `ledger:` is declared though empty; a value such as `sdk:` is absent.
    const holdsMaps = unwrap(schema.valueType) instanceof z.ZodObject;
    const entries = Object.entries(data).filter(([, value]) => holdsMaps || value !== null);
    return Object.fromEntries(entries.map(([key, value]) => [key, below(value ?? {}, schema.valueType, key)]));
  }
  if (!(schema instanceof z.ZodObject)) return data;
  const shape: z.core.$ZodShape = schema.shape;
  const entries = Object.entries(data).flatMap(([key, value]) => {
    const inner = Object.hasOwn(shape, key) ? shape[key] : undefined;
    const meant = inner ? undefined : Object.keys(shape).find((known) => !(known in data) && isTypo(key, known));
    if (meant) onTypo([...keys, key], meant);
    return value === null ? [] : [[key, inner ? below(value, inner, key) : value]];
  });
  return Object.fromEntries(entries);
}

function unwrap(schema: z.core.$ZodType): z.core.$ZodType {
  if (schema instanceof z.ZodDefault || schema instanceof z.ZodOptional) return unwrap(schema.unwrap());
  return schema instanceof z.ZodPipe ? unwrap(schema.in) : schema;
}

function isTypo(key: string, known: string): boolean {
  const typed = key.trim().toLowerCase();
  const swapped = typed.length === known.length && [...typed].sort().join() === [...known].sort().join();
  return distance(typed, known) <= (known.length > 6 || swapped ? 2 : known.length > 3 ? 1 : 0);
}
