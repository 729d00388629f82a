import clsx from 'clsx';
import { ArrowRight } from 'lucide-react';
import type { ReactNode } from 'react';
import { ErrorState } from '@/components/ui/error-state';
import { TextLink } from '@/components/ui/link';
import { Card, EmptyLine, Rows, Section } from '@/components/ui/section';
import { SourceRef } from '@/components/ui/source';
import { Code } from '@/components/ui/text';
import { environmentName, isChosen, type Setting } from '@/lib/engine/toggles/resolve';
import type { OutputOf } from '@/lib/operations/operation';
import type { RecordedChoice } from '@/lib/operations/toggles/choices';
import type { explainToggle } from '@/lib/operations/toggles/explain';
import { hrefs } from '@/lib/text/hrefs';
import type { ChoiceList } from './choice-list';
import { entryKey } from './form-state';
import { Reason } from './reason';
import { Author, layerWords, Value } from './value';
import type { View } from './view';
import { viewFrom } from './view';

export type Explanation = OutputOf<typeof explainToggle>;

const ANY_OF = new Intl.ListFormat('en-GB', { type: 'disjunction' });
const HEADING = 'font-medium text-faint text-xs';

interface TwoReasonsProps {
  toggle: Explanation;
  entry: RecordedChoice | undefined;
  view: View;
}

/** The chooser's reason and the catalog's, side by side and never mixed. */
export function TwoReasons({ toggle, entry, view }: TwoReasonsProps): ReactNode {
  const { setting, question } = toggle;
  return (
    <div className="grid gap-4 md:grid-cols-2">
      <Card className="flex flex-col gap-1.5">
        <h2 className={HEADING}>Why this value was chosen</h2>
        <div className="text-base">
          {setting && isChosen(setting) ? (
            <Reason value={setting.value} reason={setting.reason} />
          ) : (
            <p className="text-muted">
              {question ? 'Nobody has decided yet.' : setting ? 'Nobody chose it.' : 'No layer has a value.'}
            </p>
          )}
          {question && <TextLink href="#change">{question.question}</TextLink>}
        </div>
        {setting && (
          <p className="mt-auto pt-1 text-faint text-xs">
            From {layerWords(entry ?? setting)}
            {entry && (
              <>
                {' '}
                · <Author by={entry.by} />
              </>
            )}
          </p>
        )}
      </Card>
      <Card className="flex flex-col gap-1.5">
        <h2 className={HEADING}>Why this toggle exists</h2>
        <p className="text-base">{toggle.rationale ?? 'Its pack does not say.'}</p>
        {toggle.depends_on.map(({ id, wanted, value, met }) => (
          <p key={id} className="text-muted">
            It is asked only when <TextLink href={hrefs.toggle(id, view)}>{id}</TextLink> is {wanted.join(' or ')}
            {met ? ', as it is here.' : `. Here that is ${value ?? 'unknown'}.`}
          </p>
        ))}
        <p className="mt-auto flex flex-wrap gap-x-3 pt-1 text-faint text-xs">
          {toggle.declared_at.map(({ pack, source }, at) => (
            <span key={pack}>
              {at === 0 ? 'Declared' : 'Overridden'} by {pack} <SourceRef source={source} short />
            </span>
          ))}
        </p>
      </Card>
    </div>
  );
}

export function Consequences({ toggle: { consequences, setting, unserved } }: { toggle: Explanation }): ReactNode {
  return (
    <Section id="values" title="What each value means">
      {consequences.length === 0 ? (
        <EmptyLine>
          Its pack names no value. Describe each under <Code>impact</Code>.
        </EmptyLine>
      ) : (
        <Rows>
          {consequences.map(({ value, description }) => (
            <li key={value} className="flex flex-col gap-1 px-3.5 py-2.5">
              <p className="flex items-center gap-2">
                <Value
                  value={value === '*' ? 'any value' : value}
                  variant={value === setting?.value ? 'chosen' : 'plain'}
                />
                {value === setting?.value && <span className="text-accent text-xs">Current value</span>}
              </p>
              <p className="text-muted">{description || 'Its pack does not say.'}</p>
              {unserved.includes(value) && (
                <p className="text-warn">No gate serves this value, though gates serve others.</p>
              )}
            </li>
          ))}
        </Rows>
      )}
    </Section>
  );
}

export function Dependents({ toggle: { id, gates, gates_problem, enforced } }: { toggle: Explanation }): ReactNode {
  return (
    <Section id="gates" title="Gates that depend on it">
      {gates_problem && <ErrorState error={gates_problem} />}
      {gates?.length === 0 && (
        <EmptyLine>
          No gate names it under <Code>when</Code>, reads <Code>{`\${toggle.${id}}`}</Code> or calls{' '}
          <Code>deck toggle get {id}</Code>.{' '}
          {enforced ? 'deck itself acts on it.' : 'Agents are told of it, and nothing checks that they follow it.'}
        </EmptyLine>
      )}
      {gates && gates.length > 0 && (
        <Rows>
          {gates.map(({ id, title, pack, values, command, source }) => (
            <li key={`${pack} ${id}`} className="flex flex-col gap-0.5 px-3.5 py-2.5">
              <p className="wrap-anywhere font-medium">{title}</p>
              <p className="text-muted">
                {values ? `Applies under ${ANY_OF.format(values) || 'no value'}.` : 'It reads the value.'}
              </p>
              <code className="wrap-anywhere whitespace-pre-wrap py-0.5 font-mono text-muted text-xs">{command}</code>
              <p className="text-faint text-xs">
                {id} · {pack} <SourceRef source={source} short />
              </p>
            </li>
          ))}
        </Rows>
      )}
    </Section>
  );
}

const LAYER_NAMES = {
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
  entry: RecordedChoice | undefined;
  standing: RecordedChoice['standing'];
}

export function LayerStack({ toggle, list, view }: StackProps): ReactNode {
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
              aria-label={LAYER_NAMES[layer]}
              className={clsx(
                'flex flex-wrap gap-x-4 gap-y-1 px-3.5 py-2 first:rounded-t-lg last:rounded-b-lg',
                wins && 'bg-accent-soft/60',
              )}
            >
              <p className={clsx('w-22 shrink-0', lines.length > 0 ? 'font-medium' : 'text-faint')}>
                {LAYER_NAMES[layer]}
              </p>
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

function StackLine(props: Line & Omit<StackProps, 'toggle'> & { id: string }): ReactNode {
  const { id, setting, entry, standing, list, view } = props;
  const mayWrite = entry && (list.may_write === 'all' || (list.may_write === 'task' && entry.layer === 'task'));
  const where = layerWords(entry ?? setting);
  const formHref = (kind: string): string =>
    hrefs.toggle(id, { ...view, [kind]: entry && entryKey(id, entry.address) }, 'change');
  return (
    <div data-standing={standing} className="flex flex-col gap-0.5">
      <div className="flex flex-wrap items-center gap-x-2.5 gap-y-1">
        <Value
          value={setting.value}
          variant={standing === 'wins' ? 'chosen' : standing === 'shadowed' ? 'shadowed' : 'plain'}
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
