import type { ReactNode } from 'react';
import { signOut } from '@/app/sign-in/actions';
import { CollectionNotices } from '@/components/collection/notices';
import { LiveRefresh } from '@/components/shell/live-refresh';
import { Shell } from '@/components/shell/shell';
import { WorkspaceRoot } from '@/components/ui/source';
import { identity } from '@/lib/operations/workspace/identity';
import { load, pageContext } from '@/lib/server/page';

export const dynamic = 'force-dynamic';

export default async function DashboardLayout({ children }: { children: ReactNode }): Promise<ReactNode> {
  const { actor } = await pageContext();
  const loaded = await load(identity, {});
  const workspace = loaded.ok ? loaded.value : null;
  return (
    <Shell workspace={workspace?.name ?? 'deck'} scope={workspace?.scope ?? null} actor={actor} signOut={signOut}>
      <CollectionNotices />
      <WorkspaceRoot root={workspace?.root ?? null}>{children}</WorkspaceRoot>
      <LiveRefresh renderedAt={Date.now()} />
    </Shell>
  );
}
