'use client';

import type { ReactNode } from 'react';
import { Crash } from '@/components/shell/crash';
import { Page, PageHeader } from '@/components/ui/page';

export default function DashboardError({ error }: { error: Error }): ReactNode {
  return (
    <Page>
      <PageHeader title="Something went wrong" />
      <Crash error={error} />
    </Page>
  );
}
