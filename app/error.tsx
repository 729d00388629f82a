'use client';

import type { ReactNode } from 'react';
import { Crash } from '@/components/shell/crash';
import { Standalone } from '@/components/ui/standalone';

export default function RootError({ error }: { error: Error }): ReactNode {
  return (
    <Standalone title="Something went wrong">
      <Crash error={error} />
    </Standalone>
  );
}
