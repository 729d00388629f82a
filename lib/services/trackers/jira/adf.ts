import * as z from 'zod';

/** A node of the Atlassian Document Format, in which Jira Cloud keeps descriptions. */
export interface AdfNode {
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
      return marked(node);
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

function marked({ text = '', marks = [] }: AdfNode): string {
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
