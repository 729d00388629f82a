import { Download } from 'lucide-react';
import type { ReactNode } from 'react';
import { buttonClass } from '@/components/ui/button';
import { withQuery } from '@/lib/text/hrefs';

export function ExportLink(query: { id?: string; repo?: string[]; q?: string }): ReactNode {
  return (
    <a href={withQuery('/api/v1/metrics/csv', query)} className={buttonClass()}>
      <Download size={14} aria-hidden /> Export CSV
    </a>
  );
}
