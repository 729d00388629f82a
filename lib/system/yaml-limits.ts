import { type Document, isAlias, isCollection, isNode, isPair, Lexer } from 'yaml';
import { DeckError, type Source } from './errors';
import { LIMITS } from './limits';

/** Shorter text costs the parser little, whatever it holds, and is spared a second reading. */
const HARMLESS_LENGTH = 100_000;

export function nestedTooDeep(source: Source): DeckError {
  const message = `This is nested past the limit of ${LIMITS.fileNesting} levels.`;
  return new DeckError('limit', message, 'Write it flatter, and check that each bracket or tag is closed.', source);
}

/** Before parsing, since the parser keeps an object for each token and would run out of memory first. */
export function requireParsable(file: string, content: string): void {
  if (content.length < HARMLESS_LENGTH) return;
  let [tokens, depth] = [0, 0];
  for (const token of new Lexer().lex(content)) {
    if (token === ']' || token === '}') depth--;
    if ((token === '[' || token === '{') && ++depth > LIMITS.fileNesting) throw nestedTooDeep({ file });
    if (++tokens <= LIMITS.yamlTokens) continue;
    const message = `This file is past the limit of ${LIMITS.yamlTokens} YAML tokens (values, marks and gaps).`;
    throw new DeckError('limit', message, 'Split it, or remove what deck does not need.', { file });
  }
}

/** Holds a document to the limits as it would be with every alias written out, without writing any out. */
export function requireExpandable({ contents }: Document, at: (offset: number) => Source): void {
  const anchors = new Map<string, { length: number; height: number }>();
  let [aliases, added] = [0, 0];
  const heightOf = (node: unknown, depth: number): number => {
    if (isPair(node)) return Math.max(heightOf(node.key, depth), heightOf(node.value, depth));
    if (!isNode(node)) return 0;
    const [[start, end], addedBefore] = [node.range ?? [0, 0], added];
    const target = isAlias(node) ? anchors.get(node.source) : undefined;
    let height = target?.height ?? Number(isCollection(node));
    if (depth + height > LIMITS.fileNesting) throw nestedTooDeep(at(start));
    added += target?.length ?? 0;
    if (target && (++aliases > LIMITS.yamlAliases || added > LIMITS.textFileBytes)) {
      const limit =
        aliases > LIMITS.yamlAliases ? `${LIMITS.yamlAliases} aliases` : `${LIMITS.textFileBytes / 2 ** 20} MiB`;
      const message = `Its anchors cannot be expanded: they are past the limit of ${limit}.`;
      throw new DeckError('limit', message, 'Use fewer aliases, and none inside an anchor.', at(start));
    }
    if (isCollection(node)) for (const item of node.items) height = Math.max(height, 1 + heightOf(item, depth + 1));
    if (!isAlias(node) && node.anchor) anchors.set(node.anchor, { length: end - start + added - addedBefore, height });
    return height;
  };
  heightOf(contents, 0);
}
