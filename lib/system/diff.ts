import { formatPatch, OMIT_HEADERS, structuredPatch } from 'diff';

const CONTEXT_LINES = 3;

/** The change as `diff -u` prints it; empty when there is none. `before` is null for a new file. */
export function unifiedDiff(file: string, before: string | null, after: string): string {
  const patch = structuredPatch(file, file, before ?? '', after, undefined, undefined, { context: CONTEXT_LINES });
  if (patch.hunks.length === 0) return '';
  return `--- ${before === null ? '/dev/null' : file}\n+++ ${file}\n${formatPatch(patch, OMIT_HEADERS)}`;
}
