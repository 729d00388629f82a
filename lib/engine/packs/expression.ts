import { RE2JS } from 're2js';

export interface Match {
  index: number;
  text: string;
  /** Undefined for a group that took no part. */
  groups: (string | undefined)[];
}

/** Regular expressions from a pack, of which any may match. `^` and `$` match at each line. */
export interface Expression {
  /** Empty where the pack gives none. Then it matches nothing. */
  source: string;
  test(text: string): boolean;
  all(text: string): Match[];
}

export interface ExpressionOptions {
  /** deck's own are known not to backtrack much, and the built-in engine is many times quicker than RE2. */
  isShipped: boolean;
  ignoresCase: boolean;
}

export function expressionOf(alternatives: readonly string[], options: ExpressionOptions): Expression {
  const source = alternatives.map((each) => `(?:${each})`).join('|');
  if (!source) return { source, test: () => false, all: () => [] };
  return options.isShipped ? builtIn(source, options.ignoresCase) : linear(source, options.ignoresCase);
}

function builtIn(source: string, ignoresCase: boolean): Expression {
  const one = new RegExp(source, ignoresCase ? 'mi' : 'm');
  const every = new RegExp(source, `${one.flags}g`);
  return {
    source,
    test: (text) => one.test(text),
    all: (text) =>
      Array.from(text.matchAll(every), (match) => ({ index: match.index, text: match[0], groups: match.slice(1) })),
  };
}

function linear(source: string, ignoresCase: boolean): Expression {
  const compiled = RE2JS.compile(source, RE2JS.MULTILINE | (ignoresCase ? RE2JS.CASE_INSENSITIVE : 0));
  return {
    source,
    test: (text) => compiled.test(text),
    all(text) {
      const found: Match[] = [];
      if (!compiled.test(text)) return found;
      for (const matcher = compiled.matcher(text); matcher.find(); ) {
        const groups = Array.from({ length: matcher.groupCount() }, (_, at) => matcher.group(at + 1) ?? undefined);
        found.push({ index: matcher.start(), text: matcher.group() ?? '', groups });
      }
      return found;
    },
  };
}

/** The first group that took part, or else the whole match. */
export const captured = ({ text, groups }: Match): string => groups.find((group) => group !== undefined) ?? text;

/** The text with spaces in place of every match. Each expression sees the whole text, so their order does not matter. */
export function without(expressions: readonly Expression[], text: string): string {
  const characters = text.split('');
  for (const match of expressions.flatMap((expression) => expression.all(text)))
    characters.fill(' ', match.index, match.index + match.text.length);
  return characters.join('');
}
