import type { ReactNode } from 'react';
import { lastWritten } from '@/lib/engine/runs/logs/text';

/** A check's first error and last lines, as its result recorded them. */
export function LogTail({ text }: { text: string }): ReactNode {
  return (
    <figure className="min-w-0 overflow-hidden rounded-md border bg-canvas">
      <figcaption className="border-b px-3 py-1 text-faint text-xs">From its output</figcaption>
      <pre className="wrap-anywhere whitespace-pre-wrap px-3 py-2 font-mono text-xs leading-5">
        {text
          .split('\n')
          .map(lastWritten)
          .map((line) => (line.length > 300 ? `…${line.slice(-300)}` : line))
          .join('\n')}
      </pre>
    </figure>
  );
}
