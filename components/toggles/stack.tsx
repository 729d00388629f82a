import clsx from 'clsx';
import { ArrowRight } from 'lucide-react';
import type { ReactNode } from 'react';
import { TextLink } from '@/components/ui/link';
import { Rows, Section } from '@/components/ui/section';
import { SourceRef } from '@/components/ui/source';
import { environmentName, isChosen, type Setting } from '@/lib/engine/toggles/resolve';
import type { Recorded } from '@/lib/operations/toggles/choices';
import { hrefs } from '@/lib/text/hrefs';
import type { Explanation } from './about';
import { entryKey } from './form-state';
import type { ChoiceList } from './layers-of';
import { Reason } from './reason';
import { Author, layerWords, Value } from './value';
import { type View, viewFrom } from './view';

const NAMES = {
  task: 'Task',
  environment: 'Environment',
  repo: 'Repository',
  scope: 'Scope',
  workspace: 'Workspace',
  profile: 'Profile',
  catalog: 'Catalog',
};

interface StackProps {
  toggle: Explanation;
  list: ChoiceList;
  view: View;
}

interface Line {
  setting: Omit<Setting, 'value'> & { value: string | null };
  entry: Recorded | undefined;
  standing: Recorded['standing'];
}

export function Stack({ toggle, list, view }: StackProps): ReactNode {
  const [winner] = toggle.layers.flatMap(({ settings }) => settings);
  const entries = list.choices.filter(({ value }) => value !== null);
  return (
    <Section
      id="layers"
      title="Layers"
      description="The strongest is at the top. Within a layer, this machine's choice beats the team's."
    >
      <Rows ordered>
        {toggle.layers.map(({ layer, settings }) => {
          const lines: Line[] = [
            ...settings.map(
              (setting): Line => ({
                setting,
                entry: entries.find(({ source, at }) => source === setting.source && at?.file === setting.at?.file),
                standing: setting === winner ? 'wins' : 'shadowed',
              }),
            ),
            ...entries
              .filter((entry) => entry.layer === layer && entry.standing === 'elsewhere')
              .map((entry): Line => ({ setting: entry, entry, standing: 'elsewhere' })),
          ];
          const wins = winner?.layer === layer;
          return (
            <li
              key={layer}
              aria-label={NAMES[layer]}
              className={clsx(
                'flex flex-wrap gap-x-4 gap-y-1 px-3.5 py-2 first:rounded-t-lg last:rounded-b-lg',
                wins && 'bg-accent-soft/60',
              )}
            >
              <p className={clsx('w-22 shrink-0', lines.length > 0 ? 'font-medium' : 'text-faint')}>{NAMES[layer]}</p>
              {lines.length === 0 ? (
                <p className="wrap-anywhere flex-1 text-faint">
                  {layer === 'environment' ? `Nothing from $${environmentName(toggle.id)}` : 'Nothing'}
                </p>
              ) : (
                <div className="flex min-w-0 flex-1 basis-72 flex-col gap-3">
                  {lines.map((line) => (
                    <StackLine
                      key={`${line.setting.source} ${line.setting.at?.file}`}
                      {...line}
                      id={toggle.id}
                      list={list}
                      view={view}
                    />
                  ))}
                </div>
              )}
            </li>
          );
        })}
      </Rows>
    </Section>
  );
}

function StackLine({
  id,
  setting,
  entry,
  standing,
  list,
  view,
}: Line & Omit<StackProps, 'toggle'> & { id: string }): ReactNode {
  const mayWrite = entry && (list.may_write === 'all' || (list.may_write === 'task' && entry.layer === 'task'));
  const where = layerWords(entry ?? setting);
  const formHref = (kind: string): string =>
    hrefs.toggle(id, { ...view, [kind]: entry && entryKey(id, entry.address) }, 'change');
  return (
    <div data-standing={standing} className="flex flex-col gap-0.5">
      <div className="flex flex-wrap items-center gap-x-2.5 gap-y-1">
        <Value
          value={setting.value}
          look={standing === 'wins' ? 'chosen' : standing === 'shadowed' ? 'shadowed' : 'plain'}
        />
        <span className="wrap-anywhere text-muted">{where}</span>
        <span className="ml-auto text-xs">
          {standing === 'wins' && (
            <span className="flex items-center gap-1 font-semibold text-accent">
              <ArrowRight size={13} aria-hidden /> Wins
            </span>
          )}
          {standing === 'shadowed' && <span className="text-faint">Shadowed</span>}
          {standing === 'elsewhere' && entry && (
            <TextLink
              href={hrefs.toggle(id, viewFrom(view, entry.address))}
              scroll={false}
              className="text-faint decoration-line-strong"
            >
              Not in this view
            </TextLink>
          )}
        </span>
      </div>
      {isChosen({ ...setting, value: '' }) && <Reason value={setting.value} reason={setting.reason} />}
      <p className="flex flex-wrap items-baseline gap-x-3 text-faint text-xs">
        {setting.at && <SourceRef source={setting.at} short />}
        {entry && (
          <span>
            <Author by={entry.by} />
          </span>
        )}
        {mayWrite && (
          <>
            <TextLink href={formHref('edit')} aria-label={`Edit ${where}`}>
              Edit
            </TextLink>
            <TextLink href={formHref('withdraw')} aria-label={`Withdraw ${where}`}>
              Withdraw
            </TextLink>
          </>
        )}
      </p>
    </div>
  );
}
