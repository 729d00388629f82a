import type { ReactNode } from 'react';
import { ButtonLink } from '@/components/ui/button';
import { Notice } from '@/components/ui/notice';
import { setupProgress } from '@/lib/operations/setup/progress';
import { load } from '@/lib/server/page';
import { hrefs } from '@/lib/text/hrefs';

const LACKING = {
  found: 'It still needs its repositories and a collection.',
  edges: 'It has no edge and no gate yet.',
  gate: 'It has no gate yet, so nothing can be verified.',
  run: 'Its gates have not passed on this machine yet.',
};

/** Nothing for those who could not go on with it, or on a team server. */
export async function UnfinishedSetup(): Promise<ReactNode> {
  const loaded = await load(setupProgress, {});
  const step = loaded.ok && loaded.value.next;
  if (!step) return null;
  const link = (
    <ButtonLink href={hrefs.setup({ step })} variant="primary" className="self-center">
      Go on with the set-up
    </ButtonLink>
  );
  return (
    <Notice tone="accent" title="The set-up of this workspace is not finished" action={link}>
      {LACKING[step]}
    </Notice>
  );
}
