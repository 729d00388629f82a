import type { ReactNode } from 'react';
import { Badge } from '@/components/ui/badge';
import { Problems } from '@/components/ui/error-state';
import { Checkbox, Named } from '@/components/ui/fields';
import { ActionForm, Submit } from '@/components/ui/form';
import { Notice } from '@/components/ui/notice';
import { More, Row, Rows, Section } from '@/components/ui/section';
import { Code } from '@/components/ui/text';
import type { OutputOf } from '@/lib/operations/operation';
import type { discover } from '@/lib/operations/setup/discover';
import { groupBy, listOf, plural } from '@/lib/system/words';
import { addFound } from './actions';
import { TickGroup } from './tick-group';

type Found = OutputOf<typeof discover>;

const NAMES_IN_SIGHT = 6;

/** What discovery could not read, so that a short list is not taken for a whole one. */
export function Unread({ found: { problems, unread } }: { found: Found }): ReactNode {
  return (
    <>
      <Problems problems={problems} />
      {unread.length > 0 && (
        <Notice tone="warn">The manifests of {listOf(unread)} were not read. Clone what is missing.</Notice>
      )}
    </>
  );
}

function ItemTick({ item, label }: { item: { id: string; taken: boolean }; label: string }): ReactNode {
  const text = <span className="wrap-anywhere font-medium">{label}</span>;
  return <Checkbox name="only" value={item.id} defaultChecked={item.taken} label={text} />;
}

const Why = ({ children }: { children: ReactNode }): ReactNode => (
  <div className="wrap-anywhere basis-full pl-6 text-muted">{children}</div>
);

export function FoundEdges({ edges }: { edges: Found['edges'] }): ReactNode {
  const couplings = edges.filter(({ couple }) => couple);
  const ordered = edges.filter(({ couple }) => !couple);
  return (
    <Section title="Found in the manifests" description="A change is not READY while a dependency on it has no edge.">
      <ActionForm action={addFound} label="Edges from the manifests" className="flex flex-col gap-3">
        <Named name="only" label="Edges" />
        {ordered.length > 0 && (
          <TickGroup title="Edges" count={ordered.length}>
            <Rows>
              {[...groupBy(ordered, ({ from }) => from)].map(([from, same]) => (
                <li key={from} className="grid gap-x-4 gap-y-1 px-3.5 py-2.5 sm:grid-cols-[14rem_1fr]">
                  <span className="wrap-anywhere">
                    <span className="font-medium">{from}</span> <span className="text-muted">can break</span>
                  </span>
                  <span className="flex flex-wrap gap-x-4 gap-y-1">
                    {same.map(({ id, to, why, taken }) => (
                      <Checkbox
                        key={id}
                        name="only"
                        value={id}
                        defaultChecked={taken}
                        aria-label={`${from} can break ${to}`}
                        label={
                          <span title={why} className="wrap-anywhere">
                            {to}
                          </span>
                        }
                      />
                    ))}
                  </span>
                </li>
              ))}
            </Rows>
          </TickGroup>
        )}
        {couplings.length > 0 && (
          <TickGroup title="Couplings" count={couplings.length}>
            <Rows>
              {couplings.map((edge) => (
                <Row key={edge.id}>
                  <ItemTick item={edge} label={`${edge.from} is coupled to ${edge.to}`} />
                  <Why>
                    {edge.why} {edge.replace && 'The coupling takes the place of the edge between the two.'}
                  </Why>
                </Row>
              ))}
            </Rows>
          </TickGroup>
        )}
        <Submit variant="primary" className="w-fit">
          Add the ticked edges
        </Submit>
      </ActionForm>
    </Section>
  );
}

export function FoundGates({ found: { gates, packs, choices } }: { found: Found }): ReactNode {
  return (
    <Section title="Found in the manifests" description="The gates stand in the order in which they run.">
      <ActionForm action={addFound} label="Gates from the manifests" className="flex flex-col gap-3">
        <Named name="only" label="Found in the manifests" />
        {gates.length > 0 && (
          <TickGroup title="Gates" count={gates.length}>
            <Rows>
              {gates.map((gate) => (
                <Row key={gate.id}>
                  <ItemTick item={gate} label={gate.gate} />
                  <Badge title="Its rung">{gate.from_level}</Badge>
                  <Code>{gate.command}</Code>
                  <Why>
                    <GateReach gate={gate} />
                  </Why>
                </Row>
              ))}
            </Rows>
          </TickGroup>
        )}
        {packs.length > 0 && (
          <TickGroup title="Packs" count={packs.length}>
            <Rows>
              {packs.map((pack) => (
                <Row key={pack.id}>
                  {pack.id === 'pack:gates' ? <Code>{pack.name}</Code> : <ItemTick item={pack} label={pack.name} />}
                  <span className="wrap-anywhere text-muted">{pack.why}</span>
                </Row>
              ))}
            </Rows>
          </TickGroup>
        )}
        {choices.length > 0 && (
          <TickGroup title="Choices" count={choices.length}>
            <Rows>
              {choices.map((choice) => (
                <Row key={choice.id}>
                  <ItemTick
                    item={choice}
                    label={
                      choice.repo === null
                        ? `Set ${choice.key} to ${choice.value}`
                        : `Let ${choice.repo} merge with no gate of its own`
                    }
                  />
                  <Why>{choice.why}</Why>
                </Row>
              ))}
            </Rows>
          </TickGroup>
        )}
        <Submit name="next" value="run" variant="primary" className="w-fit">
          Add what is ticked
        </Submit>
      </ActionForm>
    </Section>
  );
}

function GateReach({ gate: { why, once, exists, repos } }: { gate: Found['gates'][number] }): ReactNode {
  const runs = `${why} It ${exists ? 'will also run' : 'runs'} ${once ? 'once, for' : 'in'}`;
  if (repos.length <= NAMES_IN_SIGHT) return `${runs} ${listOf(repos, NAMES_IN_SIGHT)}.`;
  return (
    <More
      label={<span className="font-normal">{`${runs} ${plural(repos.length, 'repository', 'repositories')}.`}</span>}
    >
      {repos.join(', ')}
    </More>
  );
}
