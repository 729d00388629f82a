'use client';

import type { ReactNode } from 'react';
import { Button } from '@/components/ui/button';
import { Notice } from '@/components/ui/notice';
import { Code } from '@/components/ui/text';

/** A fault in deck itself. What a user can mend is an `ErrorState`. */
export function Crash({ error }: { error: Error & { digest?: string } }): ReactNode {
  return (
    <Notice
      tone="bad"
      title="deck could not show this page"
      action={<Button onClick={() => location.reload()}>Reload</Button>}
    >
      The server has stopped, or met a fault of its own. The output of <Code>deck serve</Code> has the details
      {error.digest ? (
        <>
          {' '}
          under <Code>{error.digest}</Code>
        </>
      ) : null}
      .
    </Notice>
  );
}
