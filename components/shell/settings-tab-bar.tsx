'use client';

import { usePathname } from 'next/navigation';
import type { ReactNode } from 'react';
import { Tabs } from '@/components/ui/tabs';

export function SettingsTabBar({ tabs }: { tabs: { label: string; href: string }[] }): ReactNode {
  const here = `${usePathname()}/`;
  const current = tabs.findLast(({ href }) => here.startsWith(`${href}/`));
  return <Tabs label="Settings" tabs={tabs.map((tab) => ({ ...tab, current: tab === current }))} />;
}
