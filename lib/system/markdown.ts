/** Text that stays text, on one line, also in a table's cell. */
export const plain = (text: string | number | null | undefined): string =>
  String(text ?? '')
    .replace(/\s+/g, (gap) => (/[\r\n]/.test(gap) ? ' ' : gap))
    .replace(/[\\`*[\]<>|~&$]|(?<![\p{L}\p{N}])_|_(?![\p{L}\p{N}])|^[#+-]/gu, '\\$&');

export function code(text: string): string {
  const fence = '`'.repeat(
    (text.match(/`+/g) ?? []).reduce<number>((most, { length }) => Math.max(most, length), 0) + 1,
  );
  return fence.length > 1 ? `${fence} ${text} ${fence}` : `\`${text}\``;
}

/** Continues a list item with a block of code. No line can close it, or hold one of the comments that mark deck's part of a pull request. */
export function fenced(lines: readonly string[], language: string, indent: string): string {
  const fence = '`'.repeat(
    Math.max(2, ...lines.flatMap((line) => line.match(/`+/g)?.map(({ length }) => length) ?? [])) + 1,
  );
  const inside = lines.map((line) => line.replace(/[\r\n]/g, ' ').replaceAll('<!--', '<\u200b!--'));
  return [`${fence}${language}`, ...inside, fence].map((line) => `\n${indent}${line}`).join('');
}

// Each of these gives no block at all for nothing, so that an empty section drops out.

export function table(head: string[], rows: (string | number | null)[][]): string[] {
  const line = (cells: string[]): string => `| ${cells.join(' | ')} |`;
  return rows.length === 0
    ? []
    : [[line(head), line(head.map(() => '---')), ...rows.map((row) => line(row.map(plain)))].join('\n')];
}

export const list = (items: string[]): string[] =>
  items.length === 0 ? [] : [items.map((item) => `- ${item}`).join('\n')];
export const section = (title: string, blocks: string[]): string[] =>
  blocks.length === 0 ? [] : [`## ${title}`, ...blocks];
