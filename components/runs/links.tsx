import type { ReactNode } from 'react';
import { TextLink } from '@/components/ui/link';
import { describePackage } from '@/lib/engine/bundles/places';
import type { StageRecord } from '@/lib/engine/stage/record';
import { hrefs } from '@/lib/text/hrefs';

/** Each consumer with the upstream package that it was given, and what showed that. */
export function PackageLinks({ links }: Pick<StageRecord, 'links'>): ReactNode {
  return (
    <ul className="wrap-anywhere flex flex-col gap-1">
      {links.map((link) => (
        <li key={`${link.consumer} ${link.ecosystem} ${link.name}`}>
          {link.consumer} got <span className="font-medium">{describePackage(link)}</span> from{' '}
          <TextLink quiet href={hrefs.repo(link.unit)}>
            {link.unit}
          </TextLink>
          {link.proof ? <span className="text-muted">: {link.proof}.</span> : '.'}
        </li>
      ))}
    </ul>
  );
}
