import type { ReactNode } from 'react';
import { ButtonLink } from '@/components/ui/button';
import { ErrorState } from '@/components/ui/error-state';
import { Page, PageHeader } from '@/components/ui/page';
import type { Loaded } from '@/lib/server/page';
import { hrefs } from '@/lib/text/hrefs';
import type { View } from './view';

/** Stands in for a page when one of its loads failed. The address may name a repository or scope that is gone. */
export function Unreadable({ title, loads, view }: { title: string; loads: Loaded<unknown>[]; view: View }): ReactNode {
  const [error] = loads.flatMap((loaded) => (loaded.ok ? [] : loaded.error));
  const hasWayBack = title !== 'Toggles' || Object.values(view).some(Boolean);
  return (
    <Page>
      <PageHeader title={title} />
      {error && (
        <ErrorState
          error={error}
          action={
            hasWayBack && (
              <ButtonLink href={hrefs.toggles()} size="small">
                All toggles
              </ButtonLink>
            )
          }
        />
      )}
    </Page>
  );
}
