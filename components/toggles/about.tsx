import type { ReactNode } from 'react';
import { EmptyLine } from '@/components/ui/empty-state';
import { ErrorState } from '@/components/ui/error-state';
import { TextLink } from '@/components/ui/link';
import { Card, Rows, Section } from '@/components/ui/section';
import { SourceRef } from '@/components/ui/source';
import { Code } from '@/components/ui/text';
import { isChosen } from '@/lib/engine/toggles/resolve';
import type { OutputOf } from '@/lib/operations/operation';
import type { Recorded } from '@/lib/operations/toggles/choices';
import type { explainToggle } from '@/lib/operations/toggles/explain';
import { hrefs } from '@/lib/text/hrefs';
import { Reason } from './reason';
import { Author, layerWords, Value } from './value';
import type { View } from './view';

export type Explanation = OutputOf<typeof explainToggle>;

const ANY_OF = new Intl.ListFormat('en-GB', { type: 'disjunction' });
const HEADING = 'font-medium text-faint text-xs';

/** The chooser's reason and the catalog's, side by side and never mixed. */
export function TwoReasons({
  toggle,
  entry,
  view,
}: {
  toggle: Explanation;
  entry: Recorded | undefined;
  view: View;
}): ReactNode {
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
                  look={value === setting?.value ? 'chosen' : 'plain'}
                />
                {value === setting?.value && <span className="text-accent text-xs">In force</span>}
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

export function Dependents({ toggle: { id, gates, gates_problem } }: { toggle: Explanation }): ReactNode {
  return (
    <Section id="gates" title="Gates that depend on it">
      {gates_problem && <ErrorState error={gates_problem} />}
      {gates?.length === 0 && (
        <EmptyLine>
          No gate names it under <Code>when</Code> or reads <Code>{`\${toggle.${id}}`}</Code>.
        </EmptyLine>
      )}
      {gates && gates.length > 0 && (
        <Rows>
          {gates.map(({ id, title, pack, values, command, source }) => (
            <li key={`${pack} ${id}`} className="flex flex-col gap-0.5 px-3.5 py-2.5">
              <p className="wrap-anywhere font-medium">{title}</p>
              <p className="text-muted">
                {values ? `Applies under ${ANY_OF.format(values) || 'no value'}.` : 'Its command reads the value.'}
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
