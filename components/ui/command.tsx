import { Fragment, type ReactNode } from 'react';
import { CopyButton } from './copy-button';

/** A command to run in a terminal. Quote users' text in it before it gets here. */
export function Command({ children }: { children: string }): ReactNode {
  return (
    <div className="flex w-fit max-w-full items-start rounded-md border bg-subtle pl-2.5 text-left font-mono text-ink text-xs">
      <span aria-hidden className="select-none py-1.5 pr-2 text-faint">
        $
      </span>
      <code className="wrap-anywhere min-w-0 select-all whitespace-pre-wrap py-1.5 pr-2.5">
        {children.split(/(?<= && )/).map((part, index) => (
          // Each command of a chain starts a line of its own, unless it fits on the last.
          <span key={index} className="inline-block max-w-full align-top">
            {withBreaks(part)}
          </span>
        ))}
      </code>
      <CopyButton text={children} label="Copy the command" />
    </div>
  );
}

/** A line may break after a slash, and never between a flag's hyphens. Neither changes what is copied. */
function withBreaks(command: string): ReactNode {
  return command.split(/(?<=\s|^)(--?\w[\w-]{0,24})/).map((part, index) =>
    index % 2 === 1 ? (
      <span key={index} className="whitespace-nowrap">
        {part}
      </span>
    ) : (
      part.split(/(?<=\w\/)/).map((piece, at) => (
        <Fragment key={at}>
          {at > 0 && <wbr />}
          {piece}
        </Fragment>
      ))
    ),
  );
}
