import { randomUUID } from 'node:crypto';
import { Lexer, type MarkedToken, type Token, type Tokens } from 'marked';
import type { AdfNode } from './adf';

// Headings, lists, checklists and code become Jira's own. Anything else goes as the text that was typed.
// The libraries lose text: marklassian drops the `<T>` of `List<T>`, jira2md rewrites code blocks and `a_b_c`, and
// mdast-util-from-adf throws at a node that it does not know.

const known = (tokens: Token[] = []): MarkedToken[] => tokens.filter(({ type }) => type !== 'space') as MarkedToken[];

export function markdownToAdf(markdown: string): AdfNode & { version: 1 } {
  return { type: 'doc', version: 1, content: known(Lexer.lex(markdown)).map(adfBlock) };
}

function adfBlock(token: MarkedToken): AdfNode {
  if (token.type === 'heading') return { type: 'heading', attrs: { level: token.depth }, content: adfText(token.text) };
  if (token.type === 'code')
    return { type: 'codeBlock', content: token.text ? [{ type: 'text', text: token.text }] : [] };
  return token.type === 'list' ? adfList(token) : adfParagraph(token.raw);
}

const adfParagraph = (text: string): AdfNode => ({ type: 'paragraph', content: adfText(text.trim()) });

function adfList({ items, ordered }: Tokens.List): AdfNode {
  if (items.every(({ task }) => task)) {
    const content = items.map(({ checked, text }) => ({
      type: 'taskItem',
      attrs: { localId: randomUUID(), state: checked ? 'DONE' : 'TODO' },
      content: adfText(text),
    }));
    return { type: 'taskList', attrs: { localId: randomUUID() }, content };
  }
  const content = items.map((item) => ({ type: 'listItem', content: [adfParagraph(`${boxOf(item)}${item.text}`)] }));
  return { type: ordered ? 'orderedList' : 'bulletList', content };
}

const boxOf = ({ task, checked }: Tokens.ListItem): string => (task ? `[${checked ? 'x' : ' '}] ` : '');

function adfText(text: string): AdfNode[] {
  return text.split(/(`[^`\n]+`|\n)/).flatMap((part, at): AdfNode[] => {
    if (at % 2 === 0) return part ? [{ type: 'text', text: part }] : [];
    return [
      part === '\n' ? { type: 'hardBreak' } : { type: 'text', text: part.slice(1, -1), marks: [{ type: 'code' }] },
    ];
  });
}

export function markdownToWiki(markdown: string): string {
  return known(Lexer.lex(markdown))
    .map((token) => wikiBlock(token, ''))
    .join('\n\n');
}

function wikiBlock(token: MarkedToken, outer: string): string {
  if (token.type === 'heading') return `h${token.depth}. ${wikiText(token.text)}`;
  if (token.type === 'code') return `{noformat}\n${token.text}\n{noformat}`;
  if (token.type !== 'list') return wikiText(token.raw.trim());
  const bullets = `${outer}${token.ordered ? '#' : '*'}`;
  const itemOf = (item: Tokens.ListItem): string => {
    const blocks = known(item.tokens).map((inner) => wikiBlock(inner, bullets));
    const text = blocks.join('\n');
    return `${bullets} ${text.startsWith(boxOf(item)) ? '' : boxOf(item)}${text}`;
  };
  return token.items.map(itemOf).join('\n');
}

/** A brace would open a macro. */
const wikiText = (text: string): string =>
  text.replace(/`([^`{}\n]+)`|\*\*([^*{}\n]+)\*\*|[{}]/g, (brace, code, bold) => {
    if (code) return `{{${code}}}`;
    return bold ? `*${bold}*` : `\\${brace}`;
  });
