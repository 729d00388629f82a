import type { ReactNode } from 'react';
import { CopyButton } from './copy-button';

/** A command to run in a terminal. Quote users' text in it before it gets here. */
export function Command({ children }: { children: string }): ReactNode {
  return (
    <div className="flex w-fit max-w-full items-start rounded-md border bg-subtle pl-2.5 text-left font-mono text-ink text-xs">
      <span aria-hidden className="select-none py-1.5 pr-2 text-faint">
        $
      </span>
      <code className="wrap-anywhere min-w-0 select-all whitespace-pre-wrap py-1.5 pr-2.5">
        {children.split(/(?<=\s|^)(--?\w[\w-]{0,24})/).map((part, index) =>
          // A line must not break between a flag's hyphens.
          index % 2 === 1 ? (
            <span key={index} className="whitespace-nowrap">
              {part}
            </span>
          ) : (
            part
          ),
        )}
      </code>
      <CopyButton text={children} label="Copy the command" />
    </div>
  );
}
