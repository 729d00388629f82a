import {
  type Document,
  isAlias,
  isCollection,
  isNode,
  isPair,
  isScalar,
  Lexer,
  type Node,
  type Scalar,
  visit,
} from 'yaml';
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

const STANDARD_TAG = /^tag:yaml\.org,2002:(str|int|float|bool|null|map|seq|set|omap|pairs|binary|timestamp|merge)$/;
const COMMAND_KEY =
  /^(gates\.(per_repo|once)|ecosystems\.(read|prepare|refresh|build|link|prove|versions)|(?!(impact|reasons|values)\.)[^.]*\.(command|token_command))$/;
const CLOSED_QUOTES = /^(?:'[^']*'|"(?:\\.|[^"\\])*"|\\.|[^'"\\])*$/s;
// After or before one of these, a line cannot be a command of its own.
const GOES_ON = /(&&|\|\|?|[;{(]|(^|\s)(then|do|else))$/;
const CONTINUES = /^(-|&&|\||[<>)]|\d>)/;
/** Formatters and YAML writers break a line that would pass 80 columns. */
const WRAP_WIDTH = 78;
const AS_BLOCK = 'write "|" after the key, and the command on indented lines below it';

/** Refuses text that YAML would silently read as something else than was typed. */
export function requireAsTyped(
  document: Document,
  content: string,
  aliased: ReadonlySet<unknown>,
  at: (offset: number) => Source,
): void {
  visit(document, {
    Node(role, node, ancestors) {
      const refuse = (message: string, next: string): never => {
        throw new DeckError('invalid_file', message, next, at(node.range?.[0] ?? 0));
      };
      if (hasOwnTag(node, content)) {
        const next = `Put the whole value in quotes, as in "! grep -q WORD FILE", or ${AS_BLOCK}.`;
        refuse('YAML takes a leading "!" for a tag, and drops it.', next);
      }
      if (role !== 'value' || !isScalar(node) || !isCommand(ancestors)) return;
      if (node.anchor && !aliased.has(node)) {
        const message = `YAML takes "&${node.anchor}" for an anchor, and drops it from the command.`;
        refuse(message, 'Put the whole command in quotes, or remove the anchor, which nothing uses.');
      }
      if (isCutByComment(node, content)) {
        const next = `If the "#" starts a comment, put a space after it. Else ${AS_BLOCK}, with the "#" in quotes.`;
        refuse('YAML takes " #" for a comment, and cuts the command there.', next);
      }
      const joined = joinedLine(node, content);
      if (joined !== undefined) {
        const message = `YAML joins "${joined.slice(0, 60)}" to the line above it, so it is no command of its own.`;
        refuse(message, `To keep the lines, ${AS_BLOCK}. End a line with "\\" where it goes on.`);
      }
    },
  });
}

function hasOwnTag(node: Node, content: string): boolean {
  if (!node.tag || !STANDARD_TAG.test(node.tag)) return node.tag !== undefined;
  // The parser turns a bare "!" before brackets into a standard tag.
  const start = node.range?.[0] ?? 0;
  return /\s!\s+$/.test(content.slice(Math.max(0, start - 20), start));
}

function isCommand(ancestors: readonly unknown[]): boolean {
  const keys = ancestors.flatMap((above) => (isPair(above) && isScalar(above.key) ? String(above.key.value) : []));
  return COMMAND_KEY.test(`${keys.at(-2) ?? ''}.${keys.at(-1)}`);
}

function isCutByComment({ type, range, source = '' }: Scalar, content: string): boolean {
  if (type !== 'PLAIN' || !range) return false;
  const comment = /[ \t]*#(.?)/y;
  comment.lastIndex = range[1];
  const after = comment.exec(content)?.[1];
  return after !== undefined && (/[^\s#]/.test(after) || !CLOSED_QUOTES.test(source));
}

const firstWord = (line: string): string => line.trim().split(' ')[0] ?? '';

/** The first line that may be meant as a command, and that folding makes part of the one before. */
function joinedLine({ type, range, source = '' }: Scalar, content: string): string | undefined {
  if (type === 'BLOCK_LITERAL' || !range) return undefined;
  const isBlock = type === 'BLOCK_FOLDED';
  const lines = content
    .slice(range[0], range[1])
    .split(/\r?\n/)
    .slice(isBlock ? 1 : 0);
  const indent = lines.find((line) => line.trim())?.search(/\S/);
  const column = range[0] - content.lastIndexOf('\n', range[0]) - 1;
  // In a block, a line that is indented further keeps its line ends.
  const folds = (line: string): boolean => line.trim() !== '' && (!isBlock || line.search(/\S/) === indent);
  return lines
    .find((line, index) => {
      const above = lines[index - 1] ?? '';
      if (!folds(above) || !folds(line) || /^["']$/.test(line.trim()) || /^["']$/.test(above.trim())) return false;
      if (above.endsWith('\\')) return type !== 'QUOTE_DOUBLE';
      if (/(^\s*#|\s# )/.test(above)) return true;
      if (GOES_ON.test(above.trim()) || CONTINUES.test(line.trim())) return false;
      const word = firstWord(line);
      const width = (index === 1 && !isBlock ? column : 0) + above.length + 1 + word.length;
      return width < WRAP_WIDTH || word === firstWord(source);
    })
    ?.trim();
}
