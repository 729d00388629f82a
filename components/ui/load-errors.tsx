import type { ComponentProps, ReactNode } from 'react';
import { ErrorState } from './error-state';
import { Page, PageHeader } from './page';
import { Section } from './section';

type ErrorPageProps = ComponentProps<typeof ErrorState> & ComponentProps<typeof PageHeader>;

/** Stands in for a page whose `load` failed. */
export function ErrorPage({ error, action, ...header }: ErrorPageProps): ReactNode {
  return (
    <Page>
      <PageHeader {...header} />
      <ErrorState error={error} action={action} />
    </Page>
  );
}

/** The same for one section, which leaves the others standing. */
export function ErrorSection({
  error,
  ...heading
}: {
  id?: string;
  title: string;
  error: ErrorPageProps['error'];
}): ReactNode {
  return (
    <Section {...heading}>
      <ErrorState error={error} />
    </Section>
  );
}
