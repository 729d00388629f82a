import type { ReactNode } from 'react';
import type { ErrorCode } from '@/lib/system/errors';
import type { Problem } from '@/lib/system/problems';
import { plural } from '@/lib/system/words';
import { Notice } from './notice';
import { SourceRef } from './source';
import { Message, MessageLine } from './text';

const PROBLEMS_IN_SIGHT = 3;

/** Stands in for what could not be read: the fault, its file and line, and the fix. */
export function ErrorState({
  error,
  action,
}: {
  error: Problem & { code?: ErrorCode };
  action?: ReactNode;
}): ReactNode {
  return (
    <Notice
      tone="bad"
      error={error.code}
      title={
        <span className="whitespace-pre-line">
          <Message text={error.message} />
        </span>
      }
      action={action}
    >
      {error.source && (
        <p>
          <SourceRef source={error.source} />
        </p>
      )}
      <MessageLine text={error.next} className="mt-1" />
    </Notice>
  );
}

/** Faults that leave the page standing. Renders nothing when there are none. */
export function Problems({ problems, title }: { problems: readonly Problem[]; title?: string }): ReactNode {
  if (problems.length === 0) return null;
  const rest = problems.slice(PROBLEMS_IN_SIGHT);
  return (
    <Notice tone="warn" title={title}>
      <ProblemList problems={problems.slice(0, PROBLEMS_IN_SIGHT)} />
      {rest.length > 0 && (
        <details className="mt-1.5">
          <summary className="w-fit font-medium">{plural(rest.length, 'more problem')}</summary>
          <ProblemList problems={rest} />
        </details>
      )}
    </Notice>
  );
}

function ProblemList({ problems }: { problems: readonly Problem[] }): ReactNode {
  return (
    <ul className="flex flex-col gap-1.5">
      {problems.map(({ message, next, source }) => (
        <li key={`${message} ${source?.file} ${source?.line}`}>
          <span className="font-medium text-ink">
            <Message text={message} />
          </span>{' '}
          <Message text={next} /> {source && <SourceRef source={source} />}
        </li>
      ))}
    </ul>
  );
}
