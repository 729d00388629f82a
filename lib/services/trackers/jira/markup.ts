import { randomUUID } from 'node:crypto';
import { Lexer, type MarkedToken, type Token, type Tokens } from 'marked';
import * as z from 'zod';

/** A node of the Atlassian Document Format, in which Jira Cloud keeps descriptions. */
interface AdfNode {
  type: string;
  text?: string | undefined;
  attrs?: Record<string, unknown> | undefined;
  marks?: AdfNode[] | undefined;
  content?: AdfNode[] | undefined;
}

export const adfSchema: z.ZodType<AdfNode> = z.lazy(() =>
  z.object({
    type: z.string(),
    text: z.string().optional(),
    attrs: z.record(z.string(), z.unknown()).optional(),
    marks: z.array(adfSchema).optional(),
    content: z.array(adfSchema).optional(),
  }),
);

const INLINE = new Set(['text', 'hardBreak', 'mention', 'emoji', 'status', 'inlineCard', 'date', 'mediaInline']);
const indent = (text: string, by: string): string => text.replaceAll('\n', `\n${by}`);

/** A node of a kind that is not known here gives its text. */
export function adfToMarkdown(node: AdfNode): string {
  const { attrs = {}, content = [] } = node;
  const children = (separator: string): string => content.map(adfToMarkdown).filter(Boolean).join(separator);
  const inner = (between: string): string => children(content.some(({ type }) => INLINE.has(type)) ? '' : between);
  switch (node.type) {
    case 'text':
      return markedText(node);
    case 'hardBreak':
      return '\n';
    case 'heading':
      return `${'#'.repeat(Math.min(Math.max(Number(attrs.level) || 1, 1), 6))} ${children('')}`;
    case 'bulletList':
    case 'decisionList':
      return content.map((item) => `- ${indent(adfToMarkdown(item), '  ')}`).join('\n');
    case 'orderedList':
      return content.map((item, at) => `${at + 1}. ${indent(adfToMarkdown(item), '   ')}`).join('\n');
    case 'listItem':
      return inner('\n');
    case 'taskList':
      return content
        .map((item) => (item.type === 'taskList' ? `  ${indent(adfToMarkdown(item), '  ')}` : adfToMarkdown(item)))
        .join('\n');
    case 'taskItem':
    case 'blockTaskItem':
      return `- [${attrs.state === 'DONE' ? 'x' : ' '}] ${indent(inner('\n'), '  ')}`;
    case 'codeBlock':
      return `\`\`\`${attrs.language ?? ''}\n${children('')}\n\`\`\``;
    case 'blockquote':
      return `> ${indent(inner('\n\n'), '> ')}`;
    case 'table':
      return children('\n');
    case 'tableRow':
      return `| ${content.map(adfToMarkdown).join(' | ').replaceAll('\n', ' ')} |`;
    case 'rule':
      return '---';
    case 'date':
      return new Date(Number(attrs.timestamp)).toJSON()?.slice(0, 10) ?? '';
    default:
      return inner('\n\n') || String(attrs.text ?? attrs.url ?? attrs.shortName ?? '');
  }
}

function markedText({ text = '', marks = [] }: AdfNode): string {
  const has = (type: string): AdfNode | undefined => marks.find((mark) => mark.type === type);
  const href = has('link')?.attrs?.href;
  let words = text.trim();
  if (!words) return text;
  if (has('code')) words = `\`${words}\``;
  if (has('strike')) words = `~~${words}~~`;
  if (has('strong')) words = `**${words}**`;
  if (href && href !== words) words = `[${words}](${href})`;
  // Markdown's marks must touch their words, so the spaces stay outside.
  return text.replace(text.trim(), () => words);
}

const BLOCK = /\{(code|noformat)(?::[^{}\n]*)?\}([\s\S]*?)\{\1\}/;

/** The wiki markup of Jira Data Center as Markdown: headings, lists, code, bold and links. The rest stays as typed. */
export function wikiToMarkdown(wiki: string): string {
  // Splitting gives prose, a block's name, its content, prose, and so on.
  const parts = wiki.replaceAll('\r\n', '\n').split(BLOCK);
  const markdown = parts.map((part, at) => {
    if (at % 3 === 0)
      return part
        .split('\n')
        .map(lineOf)
        .join('\n')
        .replace(/^\n|\n$/g, '');
    return at % 3 === 2 ? `\`\`\`\n${part.replace(/^\n|\n$/g, '')}\n\`\`\`` : '';
  });
  return markdown.filter(Boolean).join('\n').trim();
}

function lineOf(typed: string): string {
  const line = typed.replace(/\{(?:color|panel|quote)(?::[^{}]*)?\}/g, (tag) => {
    const title = /title=([^|}]+)/.exec(tag)?.[1];
    return title ? `h3. ${title} ` : '';
  });
  const [, level, heading = ''] = /^\s*h([1-6])\.\s*(.*)/.exec(line) ?? [];
  if (level) return `${'#'.repeat(Number(level))} ${inlineOf(heading.trim())}`;

  // There is no checkbox: people type "[ ]", or the icons for a tick "(/)" and a cross "(x)".
  const [, bullets, box, text = ''] = /^\s*(?:([*#]+|-)\s+)?(?:(\[[ xX]?\]|\([/x]\))\s+)?(.*)/.exec(line) ?? [];
  if (!bullets && !box) return inlineOf(line).replace(/^bq\. /, '> ');
  const tick = box && (/^\[x\]|\(\/\)/i.test(box) ? '[x] ' : '[ ] ');
  return `${'  '.repeat((bullets?.length ?? 1) - 1)}- ${tick ?? ''}${inlineOf(text)}`;
}

function inlineOf(text: string): string {
  return text
    .split(/\{\{([^{}]+)\}\}/)
    .map((part, at) =>
      at % 2 === 1
        ? `\`${part}\``
        : part
            .replace(/(?<![\w*\\])\*([^*\s](?:[^*]*[^*\s\\])?)\*(?![\w*])/g, '**$1**')
            .replace(/\[([^[\]|]+)\|(https?:[^[\]|]+)\]/g, '[$1]($2)')
            .replace(/\\([[\]{}*_|!-])/g, '$1'),
    )
    .join('');
}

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
