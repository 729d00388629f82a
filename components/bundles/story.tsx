import type { ReactNode } from 'react';
import type { Task } from '@/lib/engine/board/task';

export function Story({ as_a, so_that }: Pick<Task, 'as_a' | 'so_that'>): ReactNode {
  if (!as_a && !so_that) return null;
  return (
    <p>
      {as_a && (
        <>
          <span className="text-faint">As a</span> {as_a}
        </>
      )}
      {so_that && (
        <>
          <span className="text-faint">{as_a ? ', so that' : 'So that'}</span> {so_that}
        </>
      )}
    </p>
  );
}

export function TicketLink({ url }: { url: string }): ReactNode {
  if (!/^https?:\/\//i.test(url)) return url;
  return (
    <a href={url} rel="noreferrer" className="text-accent underline decoration-accent/35 underline-offset-3">
      {url.replace(/^https?:\/\//i, '')}
    </a>
  );
}
