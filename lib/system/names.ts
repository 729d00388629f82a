import { createHash } from 'node:crypto';

const NAME_LENGTH = 64;

export function slug(text: string): string {
  return text.replace(/[^\p{L}\p{N}_-]/gu, '-').slice(0, NAME_LENGTH);
}

export function digest(text: string): string {
  return createHash('sha256').update(text).digest('hex').slice(0, 32);
}

/** A file name for any id. A plain id stays as it is; `fix/a` and `fix-a` never share a file. */
export function fileNameOf(id: string): string {
  if (/^\w[\w.-]*$/.test(id) && id.length <= NAME_LENGTH) return id;
  return `${slug(id).slice(0, 40)}~${digest(id).slice(0, 8)}`;
}

/** An ISO time as `YYYYMMDD-HHMMSS`, which starts the ids of things that sort by time. */
export const compactTimestamp = (at: string): string => at.replace(/[-:]|\..*/g, '').replace('T', '-');
