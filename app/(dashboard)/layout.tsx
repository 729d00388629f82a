import type { ReactNode } from 'react';
import { CollectionNotices } from '@/components/hosting/notices';
import { LiveRefresh } from '@/components/shell/live-refresh';
import { Shell } from '@/components/shell/shell';
import { UnsentDrafts } from '@/components/shell/unsent-drafts';
import { WorkspaceRoot } from '@/components/ui/source';
import { showIdentity } from '@/lib/operations/workspace/dashboard';
import { load, pageContext } from '@/lib/server/page';

export const dynamic = 'force-dynamic';

export default async function DashboardLayout({ children }: { children: ReactNode }): Promise<ReactNode> {
  const { actor } = await pageContext();
  const loaded = await load(showIdentity, {});
  const workspace = loaded.ok ? loaded.value : null;
  const now = Date.now();
  return (
    <Shell workspace={workspace?.name ?? 'deck'} scope={workspace?.scope ?? null} actor={actor}>
      <CollectionNotices />
      <WorkspaceRoot root={workspace?.root ?? null}>{children}</WorkspaceRoot>
      <LiveRefresh renderedAt={now} />
      <UnsentDrafts person={actor.name} renderedAt={now} />
    </Shell>
  );
}
