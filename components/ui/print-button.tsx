'use client';

import { Printer } from 'lucide-react';
import type { ReactNode } from 'react';
import { Button } from './button';

export function PrintButton(): ReactNode {
  return (
    <span className="needs-script max-sm:hidden">
      <Button onClick={() => window.print()}>
        <Printer size={14} aria-hidden /> Print
      </Button>
    </span>
  );
}
