import path from 'node:path';
import { FRONT_MATTER } from '@/lib/engine/packs/documents';
import { decodeText, editContent, isFile, readText } from '@/lib/system/files';
import { hashOf, readBytes } from './disk';
import { type Excerpt, type FileEntry, type Frame, type Piece, PREFIX } from './manifest';

/** A piece with its text at hand. */
export type FilledPiece = Frame | (Excerpt & { content: string });

export const isExcerpt = <P extends Piece>(piece: P): piece is Extract<P, Excerpt> => 'source' in piece;

/** Agents skip a skill whose `name` is not its folder's, and a mounted folder has the prefix. */
export function excerptOf(source: string, pack: string, form: Excerpt['form']): FilledPiece {
  // Hashed first, so that an edit between the two reads makes the copy outdated, not current.
  const source_hash = hashOf(isFile(source) ? readBytes(source) : '');
  const text = readText(source) ?? '';
  const whole = form === 'skill' ? withName(text, PREFIX + skillFolderOf(source)) : text;
  const content = form === 'body' ? text.slice(frontMatterOf(text).length) : whole;
  return { source, source_hash, pack, form, hash: hashOf(content), content };
}

/** The way back: an excerpt's content under the front matter, or with the name, that its source has `now`. */
export function asSource(
  { source, form }: Pick<Excerpt, 'source' | 'form'>,
  content: Buffer,
  now: Buffer | null,
): Buffer {
  const text = decodeText(content, source);
  if (!now) return Buffer.from(form === 'skill' ? withName(text, skillFolderOf(source)) : text);
  return editContent(now, (old) => {
    if (form === 'whole') return text;
    return form === 'body' ? frontMatterOf(old.toString()) + text : withNameLine(text, nameLineOf(old.toString()));
  });
}

export const joinPieces = (pieces: readonly FilledPiece[]): string =>
  pieces.map((piece) => ('content' in piece ? piece.content : piece.text)).join('');

export const withoutContent = (pieces: readonly FilledPiece[]): Piece[] =>
  pieces.map((piece) => {
    if (!('content' in piece)) return piece;
    const { content: _content, ...excerpt } = piece;
    return excerpt;
  });

/** A plain copy is one excerpt. */
export function excerptsOf({ pieces, source, source_hash, pack, hash }: FileEntry): Excerpt[] {
  if (pieces) return pieces.filter(isExcerpt);
  return source ? [{ source, source_hash: source_hash ?? hash, pack, form: 'whole', hash }] : [];
}

/** Finds each excerpt again in a file that may have been edited. Null when the edit touched the text between them. */
export function splitIntoPieces(pieces: readonly Piece[], text: string): FilledPiece[] | null {
  const filled: FilledPiece[] = [];
  let at = 0;
  for (const [index, piece] of pieces.entries()) {
    if (!isExcerpt(piece)) {
      if (!text.startsWith(piece.text, at)) return null;
      filled.push(piece);
      at += piece.text.length;
      continue;
    }
    const rest = pieces.slice(index + 1);
    const next = rest.findIndex(isExcerpt);
    const frames = (next < 0 ? rest : rest.slice(0, next))
      .map((frame) => (isExcerpt(frame) ? '' : frame.text))
      .join('');
    const end = next < 0 ? text.length - frames.length : text.indexOf(frames, at);
    if (end < at) return null;
    filled.push({ ...piece, content: text.slice(at, end) });
    at = end;
  }
  return at === text.length ? filled : null;
}

/** Each brief follows a line of dashes, unless it opens the file. */
export function withBriefs(base: readonly FilledPiece[], briefs: ReadonlyMap<string, string>): FilledPiece[] {
  const isEmpty = joinPieces(base) === '';
  return [
    ...base,
    ...[...briefs].map(([task, brief], index) => {
      const heading = brief.includes('\n') && briefs.size === 1 ? '' : `# Task ${task}\n\n`;
      return { text: `${isEmpty && index === 0 ? '' : '\n\n---\n\n'}${heading}${brief}\n`, brief_of: task };
    }),
  ];
}

export const isBrief = (piece: Piece): boolean => !isExcerpt(piece) && piece.brief_of !== undefined;

const NAME_LINE = /^["']?name["']?[ \t]*:.*(?:(?:\r\n?|\n)[ \t]+.*)*(?:\r\n?|\n)/m;

const skillFolderOf = (source: string): string => path.basename(path.dirname(source));

const frontMatterOf = (text: string): string => FRONT_MATTER.exec(text)?.[0] ?? '';

/** The line of a SKILL.md that gives its name, with its line end; empty when there is none. */
const nameLineOf = (text: string): string => NAME_LINE.exec(frontMatterOf(text))?.[0] ?? '';

/** Changes that line and no other byte. A file without front matter of "key: value" lines stays as it is. */
function withNameLine(text: string, line: string): string {
  const head = frontMatterOf(text);
  const [opening] = /^.*(?:\r\n?|\n)(?=(?:\s|#.*[\r\n])*["']?[\w-]+["']?[ \t]*:)/.exec(head) ?? [];
  if (opening === undefined) return text;
  const next = NAME_LINE.test(head) ? head.replace(NAME_LINE, () => line) : opening + line + head.slice(opening.length);
  return next + text.slice(head.length);
}

function withName(text: string, name: string): string {
  const value = /^[\p{L}\p{N}_.-]+$/u.test(name) ? name : JSON.stringify(name);
  return withNameLine(text, `name: ${value}${/\r\n?/.exec(frontMatterOf(text))?.[0] ?? '\n'}`);
}
