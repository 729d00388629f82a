/** A place in a file that a claim or a problem points to. */
export interface Source {
  file: string;
  line?: number | undefined;
}

export const ERROR_CODES = [
  'no_workspace',
  'invalid_file',
  'invalid_input',
  'not_found',
  'conflict',
  'refused',
  'unauthenticated',
  'forbidden',
  'limit',
  'unavailable',
] as const;
export type ErrorCode = (typeof ERROR_CODES)[number];

const MESSAGE_LENGTH = 4000;

/** A message may quote what was typed, which can be of any length. */
const shortened = (text: string): string =>
  text.length > MESSAGE_LENGTH ? `${text.slice(0, MESSAGE_LENGTH - 500)} … ${text.slice(-500)}` : text;

/** Anything a user can run into. Plain errors are bugs. */
export class DeckError extends Error {
  override readonly name = 'DeckError';

  constructor(
    readonly code: ErrorCode,
    message: string,
    /** The command or edit that gets the user further. */
    readonly next: string,
    readonly source?: Source,
  ) {
    super(shortened(message));
  }
}

/** By name, not by class: the CLI and the dashboard are separate bundles in one process. */
export function isDeckError(error: unknown): error is DeckError {
  return error instanceof Error && error.name === 'DeckError';
}

export function formatSource(source: Source): string {
  return source.line === undefined ? source.file : `${source.file}:${source.line}`;
}

/** The code of a failed system call, such as ENOENT. */
export function errnoOf(error: unknown): string | undefined {
  return error instanceof Error && 'code' in error && typeof error.code === 'string' ? error.code : undefined;
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

const NEXT_STEPS: [RegExp, string][] = [
  [
    /^SQLITE_(NOTADB|CORRUPT)/,
    'Restore deck.db from a backup. "deck doctor" says how, and how to start with no records.',
  ],
  [/^SQLITE_(BUSY|LOCKED)/, 'Close the program that holds a transaction open on deck.db, then try again.'],
  [/^SQLITE_/, 'Check that the state folder is writable and its disk has room, then try again.'],
  [/^(ENOSPC|EDQUOT|EFBIG)$/, 'Make room on the disk, or raise the quota, then try again.'],
  [/^(EROFS|EACCES|EPERM)$/, 'Check the permissions of the path, and that its folder is not read-only.'],
];

/** Turns a failure of the machine (a full disk, a locked database) into a message; leaves bugs as they are. */
export function explainSystemError(error: unknown, source?: Source): unknown {
  const errno = isDeckError(error) ? undefined : errnoOf(error);
  if (!errno || !(error instanceof Error)) return error;
  const next =
    NEXT_STEPS.find(([codes]) => codes.test(errno))?.[1] ?? 'Check the path, its permissions and the free disk space.';
  if (errno.startsWith('SQLITE_'))
    return new DeckError('unavailable', `The database could not be used: ${error.message}.`, next);
  return 'syscall' in error ? new DeckError('unavailable', error.message, next, source) : error;
}
