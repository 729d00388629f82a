import type { ReactNode } from 'react';
import { SettingsTabBar } from '@/components/shell/settings-tab-bar';
import { SETTINGS_TABS } from '@/components/shell/settings-tabs';
import { Page, PageHeader } from '@/components/ui/page';
import { pageContext } from '@/lib/server/page';

/** A page under it gives only its sections. */
export default async function SettingsLayout({ children }: { children: ReactNode }): Promise<ReactNode> {
  const { role } = (await pageContext()).actor;
  const tabs = SETTINGS_TABS.filter(({ roles }) => roles.includes(role)).map(({ label, href }) => ({ label, href }));
  return (
    <Page>
      <PageHeader title="Settings" />
      <SettingsTabBar tabs={tabs} />
      {children}
    </Page>
  );
}
