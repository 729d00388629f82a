import clsx from 'clsx';
import type { ReactNode } from 'react';
import { ButtonLink } from '@/components/ui/button';
import { TextLink } from '@/components/ui/link';
import { ErrorPage } from '@/components/ui/load-errors';
import { Notice } from '@/components/ui/notice';
import { Code } from '@/components/ui/text';
import { isTeamServer } from '@/lib/engine/workspace/location';
import { toggleHistory } from '@/lib/operations/toggles/history';
import { type Failure, load, pageContext } from '@/lib/server/page';
import { hrefs } from '@/lib/text/hrefs';
import type { ChoiceList } from './choice-list';
import { entryKey } from './form-state';
import type { View } from './view';

/** Confirms the changes that the address names, from the records. */
export async function SavedNotice({ numbers, list }: { numbers: string[]; list: ChoiceList }): Promise<ReactNode> {
  if (numbers.length === 0) return null;
  const history = await load(toggleHistory, { limit: 100 });
  const changes = history.ok ? history.value.changes.filter(({ change }) => numbers.includes(String(change))) : [];
  if (changes.length === 0) return null;
  const isOwnCheckout = !isTeamServer((await pageContext()).env);
  const shadowed = new Set(
    list.choices.filter(({ standing }) => standing === 'shadowed').map(({ id, address }) => entryKey(id, address)),
  );
  return (
    <Notice tone="accent" title="Saved">
      {changes.toReversed().map((each) => (
        <p key={each.change}>
          <Code>{each.id}</Code> was{' '}
          {each.after.value === null ? (
            'withdrawn from'
          ) : (
            <>
              set to <Code>{each.after.value}</Code> at
            </>
          )}{' '}
          {each.layer}.{shadowed.has(entryKey(each.id, each)) && ' A stronger layer shadows it here.'}
        </p>
      ))}
      {isOwnCheckout && changes.some(({ team }) => team) && <p>Commit choices.yaml to share it with the team.</p>}
    </Notice>
  );
}

/** Stands in for a page when one of its loads failed. The address may name a repository or scope that is gone. */
export function LoadFailurePage({ title, error, view }: { title: string; error: Failure; view: View }): ReactNode {
  const hasWayBack = title !== 'Toggles' || Object.values(view).some(Boolean);
  const wayBack = (
    <ButtonLink href={hrefs.toggles()} size="small">
      All toggles
    </ButtonLink>
  );
  return <ErrorPage title={title} error={error} action={hasWayBack && wayBack} />;
}

/** Stands where the buttons would be. */
export function WritesOff({ className }: { className?: string }): ReactNode {
  return (
    <p className={clsx('text-muted', className)}>
      deck does not change the board while <TextLink href={hrefs.toggle('tracker_writes')}>tracker_writes</TextLink> is
      off.
    </p>
  );
}
