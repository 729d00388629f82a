import type { ReactNode } from 'react';
import { Reason } from '@/components/toggles/reason';
import { layerWords, NotEnforced, Value } from '@/components/toggles/value';
import { TextLink } from '@/components/ui/link';
import { Rows } from '@/components/ui/section';
import { SourceRef } from '@/components/ui/source';
import type { SettingInForce } from '@/lib/engine/toggles/resolve';
import { isChosen } from '@/lib/engine/toggles/resolve';
import { hrefs } from '@/lib/text/hrefs';

interface RunSettingsProps {
  settings: (SettingInForce & { title?: string; enforced?: boolean | null | undefined })[];
  task: string;
  empty?: string;
}

/** A run's toggles with their values, where each was set, and why. The run may be another machine's. */
export function RunSettings({ settings, task, empty }: RunSettingsProps): ReactNode {
  return (
    <Rows empty={empty}>
      {settings.map((setting) => {
        const { id, title, repo, value, source, reason, at } = setting;
        const scope = setting.layer === 'scope' ? source.slice('scope '.length) : null;
        return (
          <li key={`${id} ${repo}`} className="grid gap-x-4 gap-y-1 px-3.5 py-2.5 sm:grid-cols-[2fr_3fr]">
            <div className="wrap-anywhere min-w-0">
              <TextLink quiet href={hrefs.toggle(id, { repo, scope, task })} className="mr-1.5">
                {title ?? id}
              </TextLink>{' '}
              <Value value={value} variant={isChosen(setting) ? 'chosen' : 'plain'} />
              <p className="text-faint text-xs">
                {[title && id, layerWords(setting, 'personal')].filter(Boolean).join(' · ')}
              </p>
              <NotEnforced enforced={setting.enforced} />
            </div>
            {isChosen(setting) && (
              <div className="wrap-anywhere min-w-0">
                <Reason value={value} reason={reason} />
                {at && <SourceRef source={at} />}
              </div>
            )}
          </li>
        );
      })}
    </Rows>
  );
}
