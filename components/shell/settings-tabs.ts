import { MAY, type Role } from '@/lib/operations/roles';
import { hrefs } from '@/lib/text/hrefs';

/** The tabs of /settings, in order: one line for each page under it. `roles` hides a tab; its operations guard it. */
export const SETTINGS_TABS: { label: string; href: string; roles: readonly Role[] }[] = [
  { label: 'Account', href: hrefs.settings(), roles: MAY.selfServe },
  { label: 'People', href: hrefs.settings('people'), roles: MAY.selfServe },
  { label: 'Tokens', href: hrefs.settings('tokens'), roles: MAY.administer },
  { label: 'Share links', href: hrefs.settings('shares'), roles: MAY.judge },
  { label: 'Collection', href: hrefs.settings('collection'), roles: MAY.selfServe },
  { label: 'Notifications', href: hrefs.settings('notifications'), roles: MAY.administer },
];
