import clsx from 'clsx';
import { parsePatch, type StructuredPatch, type StructuredPatchHunk } from 'diff';
import type { ReactNode } from 'react';
import { SourceRef } from './source';

const LOOKS = {
  '+': { Text: 'ins', row: 'bg-good-soft', sign: 'text-good' },
  '-': { Text: 'del', row: 'bg-bad-soft', sign: 'text-bad' },
  ' ': { Text: 'span', row: 'text-muted', sign: '' },
} as const;

/** Shows a unified diff, as `unifiedDiff` makes it, of one file or several. */
export function Diff({ diff }: { diff: string }): ReactNode {
  const files = parsePatch(diff).filter(({ hunks }) => hunks.length > 0);
  if (files.length === 0) return <p className="text-muted">No file changes.</p>;
  return files.map((patch) => <FileDiff key={patch.newFileName} patch={patch} />);
}

function FileDiff({ patch: { oldFileName, newFileName, hunks } }: { patch: StructuredPatch }): ReactNode {
  const count = (sign: string): number => hunks.flatMap(({ lines }) => lines).filter((line) => line[0] === sign).length;
  return (
    <figure className="min-w-0 divide-y overflow-hidden rounded-lg border bg-surface text-xs">
      <figcaption className="flex items-baseline gap-2 bg-canvas px-3 py-1.5">
        <SourceRef source={{ file: newFileName ?? '' }} />
        {oldFileName === '/dev/null' && <span className="whitespace-nowrap text-faint">new file</span>}
        <span className="ml-auto font-mono text-good">+{count('+')}</span>
        <span className="font-mono text-bad">−{count('-')}</span>
      </figcaption>
      {hunks.map((hunk) => (
        <Hunk key={hunk.newStart} hunk={hunk} />
      ))}
    </figure>
  );
}

function Hunk({ hunk }: { hunk: StructuredPatchHunk }): ReactNode {
  let [before, after] = [hunk.oldStart, hunk.newStart];
  const rows = hunk.lines.map((line, index) => {
    const sign = line[0];
    // What is left is the note on a missing last line end.
    if (sign !== '+' && sign !== '-' && sign !== ' ') return null;
    const { Text, ...look } = LOOKS[sign];
    return (
      <div key={index} className={clsx('flex', look.row)}>
        <span aria-hidden className="flex shrink-0 select-none text-right text-faint tabular-nums">
          <span className="w-8 max-sm:hidden">{sign === '+' ? '' : before++}</span>
          <span className="w-8">{sign === '-' ? '' : after++}</span>
        </span>
        <span className={clsx('w-7 shrink-0 select-none text-center', look.sign)}>{sign}</span>
        <Text className="wrap-anywhere min-w-0 whitespace-pre-wrap pr-3 no-underline">{line.slice(1).trimEnd()}</Text>
      </div>
    );
  });
  return <code className="block py-1 font-mono leading-5">{rows}</code>;
}
