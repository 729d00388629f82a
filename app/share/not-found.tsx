import type { ReactNode } from 'react';
import { Standalone } from '@/components/ui/standalone';

export default function NoSuchShare(): ReactNode {
  return (
    <Standalone title="This link opens nothing">
      <p className="text-center text-muted">
        It has expired, was revoked, or is incomplete. Ask whoever sent it for a new one.
      </p>
    </Standalone>
  );
}
