import type { ComponentProps, ReactNode } from 'react';
import { Page, PageHeader } from '@/components/ui/page';
import { hrefs } from '@/lib/text/hrefs';

/** A page under the inbox: one column, narrow enough to read. */
export function Frame({
  children,
  trail = [],
  ...header
}: ComponentProps<typeof PageHeader> & { children: ReactNode }): ReactNode {
  return (
    <Page>
      <div className="mx-auto flex w-full max-w-3xl flex-col gap-5">
        <PageHeader {...header} trail={[{ label: 'Questions', href: hrefs.questions() }, ...trail]} />
        {children}
      </div>
    </Page>
  );
}
