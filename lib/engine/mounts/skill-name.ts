import path from 'node:path';
import { FRONT_MATTER } from '@/lib/engine/packs/documents';

const NAME_LINE = /^["']?name["']?[ \t]*:.*(?:(?:\r\n?|\n)[ \t]+.*)*(?:\r\n?|\n)/m;

export const skillFolderOf = (source: string): string => path.basename(path.dirname(source));

const frontMatterOf = (text: string): string => FRONT_MATTER.exec(text)?.[0] ?? '';

/** The line of a SKILL.md that gives its name, with its line end; empty when there is none. */
export const nameLineOf = (text: string): string => NAME_LINE.exec(frontMatterOf(text))?.[0] ?? '';

/** Changes that line and no other byte. A file without front matter of "key: value" lines stays as it is. */
export function withNameLine(text: string, line: string): string {
  const head = frontMatterOf(text);
  const [opening] = /^.*(?:\r\n?|\n)(?=(?:\s|#.*[\r\n])*["']?[\w-]+["']?[ \t]*:)/.exec(head) ?? [];
  if (opening === undefined) return text;
  const next = NAME_LINE.test(head) ? head.replace(NAME_LINE, () => line) : opening + line + head.slice(opening.length);
  return next + text.slice(head.length);
}

export function withName(text: string, name: string): string {
  const value = /^[\p{L}\p{N}_.-]+$/u.test(name) ? name : JSON.stringify(name);
  return withNameLine(text, `name: ${value}${/\r\n?/.exec(frontMatterOf(text))?.[0] ?? '\n'}`);
}
