import type { ReactNode } from 'react';
import { CopyButton } from '@/components/ui/copy-button';
import { Notice } from '@/components/ui/notice';
import { Code } from '@/components/ui/text';
import { Time } from '@/components/ui/time';
import type { Person } from '@/lib/operations/accounts/roster';
import type { Invited } from './actions';

/** A secret that deck keeps only the hash of. */
export function ShownOnce(props: { title: string; secret: string; expiresAt: string }): ReactNode {
  return (
    <Notice tone="good" title={props.title}>
      <p>
        Copy it now: it is not shown again. It expires <Time at={props.expiresAt} />.
      </p>
      <p className="mt-1 flex items-center gap-1">
        <span className="min-w-0 select-all">
          <Code>{props.secret}</Code>
        </span>
        <CopyButton text={props.secret} />
      </p>
    </Notice>
  );
}

/** Only while it works: a removal, a newer link or its use ends it. */
export function LinkToSend({ person, link, people }: Invited & { people: Person[] }): ReactNode {
  if (!people.some(({ name, link_expires_at }) => name === person.name && link_expires_at === link.expires_at))
    return null;
  const title = `Send this link to ${person.name}. It works once.`;
  return <ShownOnce title={title} secret={link.url} expiresAt={link.expires_at} />;
}
