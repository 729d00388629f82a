import type { ReactNode } from 'react';
import { ButtonLink } from '@/components/ui/button';
import { ErrorState } from '@/components/ui/error-state';
import { TextLink } from '@/components/ui/link';
import { Notice } from '@/components/ui/notice';
import { Code } from '@/components/ui/text';
import { sharingNote } from '@/lib/engine/board/sharing';
import { explainConflict } from '@/lib/operations/board/plan';
import { load } from '@/lib/server/page';
import { hrefs } from '@/lib/text/hrefs';
import type { BoardAddress } from './address';

/** Why the two picked tasks cannot run side by side, or that they can. */
export async function Comparison({ address }: { address: BoardAddress }): Promise<ReactNode> {
  const [a, b] = address.why;
  if (a === undefined) return null;
  const close = (
    <ButtonLink
      href={hrefs.board({ ...address, why: [] })}
      scroll={false}
      variant="ghost"
      size="small"
      className="-my-1"
    >
      {b ? 'Close' : 'Cancel'}
    </ButtonLink>
  );
  return (
    <section id="why" aria-label="Comparison" className="wrap-anywhere scroll-mt-16">
      {b === undefined ? (
        <Notice tone="accent" title={`Pick a second task to compare with ${a}.`} action={close} />
      ) : (
        <ComparisonResult a={a} b={b} scope={address.scope} close={close} />
      )}
    </section>
  );
}

interface ComparisonResultProps {
  a: string;
  b: string;
  scope: string | undefined;
  close: ReactNode;
}

async function ComparisonResult({ a, b, scope, close }: ComparisonResultProps): Promise<ReactNode> {
  const loaded = await load(explainConflict, { a, b, freshness: 'recent' }, scope);
  if (!loaded.ok) return <ErrorState error={loaded.error} action={close} />;
  const { parallel, conflict, shared, paths, waits } = loaded.value;
  if (parallel) {
    return (
      <Notice tone="accent" title={`${a} and ${b} can run side by side.`} action={close}>
        <p>They edit different repositories, share no target, and neither waits for the other.</p>
        {shared.length > 0 && <p>{sharingNote(shared)}</p>}
      </Notice>
    );
  }
  const chain = (id: string, repos: string[]): ReactNode => (
    <p className="mt-1">
      <TextLink href={hrefs.task(id)}>{id}</TextLink> changes{' '}
      {repos.map((repo, index) => (
        <span key={repo}>
          {index > 0 && ', which impacts '}
          <Code>{repo}</Code>
        </span>
      ))}
    </p>
  );
  return (
    <Notice
      tone="warn"
      title={`${a} and ${b} cannot run side by side${conflict ? `: ${conflict.reason}` : ''}.`}
      action={close}
    >
      {waits && (
        <p>
          {waits.task} waits for {waits.for}.
        </p>
      )}
      {paths && chain(a, paths.a)}
      {paths && chain(b, paths.b)}
    </Notice>
  );
}
