import type { ReactNode } from 'react';
import { ListSection } from '@/components/ui/section';
import { describeOwner } from '@/lib/engine/bundles/attention';
import type { Owner } from '@/lib/engine/bundles/review-schema';

export function Owners({ owners }: { owners: Owner[] }): ReactNode {
  return (
    <ListSection id="owners" title="Owners" description="By the CODEOWNERS files.">
      {owners.map((each) => (
        <li key={each.owner} className="wrap-anywhere grid gap-x-4 px-3.5 py-2.5 sm:grid-cols-[15rem_1fr]">
          <span className="font-medium">{each.owner}</span>
          <p>{describeOwner(each)}</p>
        </li>
      ))}
    </ListSection>
  );
}
