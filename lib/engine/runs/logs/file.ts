import { type FileHandle, open } from 'node:fs/promises';
import path from 'node:path';
import QuickLRU from 'quick-lru';
import { recordsDir } from '@/lib/engine/workspace/records-dir';
import { errnoOf } from '@/lib/system/errors';
import { LIMITS } from '@/lib/system/limits';
import { fileNameOf } from '@/lib/system/names';

export const logsDir = (stateDir: string): string => path.join(recordsDir(stateDir), 'logs');

/** A check's log. Its name is derived, so no record or request can point at another file. */
export function logFile(stateDir: string, run: string, check: string): string {
  return path.join(logsDir(stateDir), run, `${fileNameOf(check)}.log`);
}

export const NEWLINE = 0x0a;
const BLOCK = LIMITS.logPageBytes;
const LOGS_INDEXED = 64;

/** What has been learnt about a log. A log only grows, so it stays true. */
interface LogIndex {
  /** How many line ends come before each block. */
  lineEnds: number[];
  isCounting?: boolean;
  /** Where the first error-looking line starts, as of a size. */
  failure?: { size: number; offset: number | null };
}

const indexes = new QuickLRU<string, LogIndex>({ maxSize: LOGS_INDEXED });

function indexOfLog(identity: string): LogIndex {
  const index = indexes.get(identity) ?? { lineEnds: [0] };
  indexes.set(identity, index);
  return index;
}

function countLineEnds(bytes: Buffer): number {
  let count = 0;
  for (let at = bytes.indexOf(NEWLINE); at >= 0; at = bytes.indexOf(NEWLINE, at + 1)) count++;
  return count;
}

/** The first place from `index` on, or back with a step of -1, that is not inside a UTF-8 character. */
export function characterStart(bytes: Buffer, index: number, step: 1 | -1): number {
  const isInside = (at: number): boolean => ((bytes[at] ?? 0) & 0xc0) === 0x80;
  return [0, 1, 2, 3].map((moved) => index + moved * step).find((at) => !isInside(at)) ?? index;
}

/** A log at the size that it had when it was opened. No read is longer than a page. */
export class LogFile {
  private constructor(
    private readonly handle: FileHandle,
    readonly size: number,
    readonly index: LogIndex,
  ) {}

  /** Null when the file is gone. */
  static async use<T>(file: string, work: (log: LogFile) => Promise<T>): Promise<T | null> {
    const handle = await open(file).catch((error: unknown) => {
      if (errnoOf(error) !== 'ENOENT') throw error;
    });
    if (!handle) return null;
    try {
      const { size, ino, birthtimeMs } = await handle.stat();
      return await work(new LogFile(handle, size, indexOfLog(`${file} ${ino} ${birthtimeMs}`)));
    } finally {
      await handle.close();
    }
  }

  async read(from: number, to: number): Promise<Buffer> {
    const buffer = Buffer.allocUnsafe(Math.max(0, Math.min(to, this.size) - from));
    const { bytesRead } = await this.handle.read(buffer, 0, buffer.length, from);
    return buffer.subarray(0, bytesRead);
  }

  /** Up to a page of bytes, ending with a line where one ends, else with a character. */
  async readPiece(from: number, until = this.size): Promise<Buffer> {
    const bytes = await this.read(from, Math.min(until, from + BLOCK + 1));
    if (bytes.length <= BLOCK) return bytes;
    return bytes.subarray(0, bytes.lastIndexOf(NEWLINE, BLOCK - 1) + 1 || characterStart(bytes, BLOCK, -1));
  }

  async isMidLine(offset: number): Promise<boolean> {
    return offset > 0 && (await this.read(offset - 1, offset))[0] !== NEWLINE;
  }

  /** Whether `lineAt` would answer soon. */
  isCountedNear(offset: number): boolean {
    return offset - (this.index.lineEnds.length - 1) * BLOCK <= LIMITS.logCountedBytes;
  }

  /** Counts every line, unless that is under way. */
  async count(): Promise<void> {
    if (this.index.isCounting) return;
    this.index.isCounting = true;
    await this.lineAt(this.size).finally(() => {
      this.index.isCounting = false;
    });
  }

  /** The number, from 1, of the line that holds a byte. */
  async lineAt(offset: number): Promise<number> {
    const block = Math.floor(offset / BLOCK);
    return (await this.lineEndsBefore(block)) + countLineEnds(await this.read(block * BLOCK, offset)) + 1;
  }

  /** Where a line starts; null when the log has fewer. */
  async startOfLine(line: number): Promise<number | null> {
    const lastBlock = Math.floor(this.size / BLOCK);
    let block = 0;
    while (block < lastBlock && (await this.lineEndsBefore(block + 1)) < line - 1) block++;
    const bytes = await this.read(block * BLOCK, (block + 1) * BLOCK);
    let at = 0;
    for (let ends = await this.lineEndsBefore(block); ends < line - 1; ends++) {
      at = bytes.indexOf(NEWLINE, at) + 1;
      if (at === 0) return null;
    }
    return block * BLOCK + at < this.size ? block * BLOCK + at : null;
  }

  /** The start of the `lines` lines that end at `end`, or of as many as fit in `most` bytes. */
  async startBefore(end: number, lines: number, most: number): Promise<number> {
    const floor = Math.max(0, end - most);
    const bytes = await this.read(floor, end);
    let start = bytes.length;
    for (let taken = 0; taken < lines && start > 0; taken++) {
      const previous = start > 1 ? bytes.lastIndexOf(NEWLINE, start - 2) + 1 : 0;
      if (previous === 0 && floor > 0) return floor + (taken > 0 ? start : characterStart(bytes, 0, 1));
      start = previous;
    }
    return floor + start;
  }

  private async lineEndsBefore(block: number): Promise<number> {
    const { lineEnds } = this.index;
    for (let known = lineEnds.length - 1; known < block; known = lineEnds.length - 1) {
      const inBlock = countLineEnds(await this.read(known * BLOCK, (known + 1) * BLOCK));
      lineEnds[known + 1] = (lineEnds[known] ?? 0) + inBlock;
    }
    return lineEnds[block] ?? 0;
  }
}
