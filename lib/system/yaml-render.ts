import { isRecord } from './yaml-read';

/** YAML that is written as it stands, such as an alias or a number as it was typed. */
export class Verbatim {
  constructor(readonly source: string) {}
}

const PLAIN_START = /^(?:[\p{L}_/]|\.\.?\/|~\/)/u;
const PLAIN_IN_FLOW = /^[\p{L}\p{N}_ ./@+()~-]+$/u;
const PLAIN_IN_BLOCK = /^(?:[\p{L}\p{N}_ ./@+()~,;'=-]|:(?=\S))+$/u;
// Words that YAML 1.1 reads as something other than text.
const RESERVED = /^(?:y|n|yes|no|on|off|true|false|null|e\d+|e[-+]\d+)$/i;
const UNPRINTABLE = /[\p{Cc}\p{Cs}\u2028\u2029\ufeff\ufffe\uffff]/gu;

interface InlineStyle {
  inFlow?: boolean;
  quote?: string | undefined;
}

function renderText(text: string, { inFlow, quote }: InlineStyle): string {
  if (quote === "'" && !text.match(UNPRINTABLE)) return `'${text.replaceAll("'", "''")}'`;
  const plain = PLAIN_START.test(text) && (inFlow ? PLAIN_IN_FLOW : PLAIN_IN_BLOCK).test(text);
  if (!quote && plain && !RESERVED.test(text) && !text.endsWith(' ')) return text;
  return JSON.stringify(text).replace(UNPRINTABLE, (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, '0')}`);
}

const isMap = (value: unknown): value is Record<string, unknown> => isRecord(value) && !(value instanceof Verbatim);

export const entriesOf = (map: Record<string, unknown>): [string, unknown][] =>
  Object.entries(map).filter(([, value]) => value !== undefined);

/** Whether a value is a list or map with something in it. */
export const hasItems = (value: unknown): boolean =>
  Array.isArray(value) ? value.length > 0 : isMap(value) && entriesOf(value).length > 0;

/** A value on one line. */
export function renderInline(value: unknown, style: InlineStyle = {}): string {
  const inner = (item: unknown): string => renderInline(item, { inFlow: true });
  if (value instanceof Verbatim) return value.source;
  if (typeof value === 'string') return renderText(value, style);
  if (Array.isArray(value)) return `[${value.map(inner).join(', ')}]`;
  if (!isMap(value)) return String(value ?? null);
  const pairs = entriesOf(value).map(([key, item]) => `${inner(key)}: ${inner(item)}`);
  return pairs.length > 0 ? `{ ${pairs.join(', ')} }` : '{}';
}

// A list of short names reads best on one line.
const isShortList = (value: unknown): boolean =>
  Array.isArray(value) && !value.some(hasItems) && renderInline(value).length <= 80;

/** The lines of a list or map in block style, indented by `step` at each level. */
export function renderBlock(value: unknown, step = 2): string[] {
  if (Array.isArray(value)) {
    return value.flatMap((item) =>
      hasItems(item) ? renderBlock(item, step).map((line, at) => (at ? '  ' : '- ') + line) : `- ${renderInline(item)}`,
    );
  }
  return entriesOf(isMap(value) ? value : {}).flatMap(([key, item]) =>
    hasItems(item) && !isShortList(item)
      ? [`${renderInline(key)}:`, ...renderBlock(item, step).map((line) => ' '.repeat(step) + line)]
      : `${renderInline(key)}: ${renderInline(item)}`,
  );
}

/** The text of a new file, or of a part of one. */
export const renderYaml = (value: Record<string, unknown>): string =>
  renderBlock(value)
    .map((line) => `${line}\n`)
    .join('');

/** Joins a file's two readings, so that a copy reads as the original did: `off` and `1.10` stay as typed. */
export function asTyped(text: unknown, typed: unknown): unknown {
  if (Array.isArray(text) && Array.isArray(typed)) return text.map((item, index) => asTyped(item, typed[index]));
  if (isRecord(text) && isRecord(typed)) {
    return Object.fromEntries(Object.entries(text).map(([key, item]) => [key, asTyped(item, typed[key])]));
  }
  return typeof text === 'string' && typeof typed !== 'string' ? new Verbatim(text) : text;
}
