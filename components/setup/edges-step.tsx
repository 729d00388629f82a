import type { ReactNode } from 'react';
import { GraphDrawing } from '@/components/graph/drawing';
import { Badge } from '@/components/ui/badge';
import { ButtonLink } from '@/components/ui/button';
import { ErrorState, Problems } from '@/components/ui/error-state';
import { Checkbox, Named } from '@/components/ui/fields';
import { ActionForm, Submit } from '@/components/ui/form';
import { Card, Row, Rows, Section } from '@/components/ui/section';
import { exploreGraph } from '@/lib/operations/graph/explore';
import { edgesToChoose } from '@/lib/operations/setup/guided';
import { load } from '@/lib/server/page';
import { hrefs } from '@/lib/text/hrefs';
import { addTickedEdges, removeListedEdge } from './actions';
import { EdgeForm } from './edge-form';
import { encodeEdge } from './edge-value';
import { StepFooter } from './steps';

const wordsFor = ({ from, to, couple }: { from: string; to: string; couple: boolean }): string =>
  `${from} ${couple ? 'is coupled to' : 'can break'} ${to}`;

export async function EdgesStep(): Promise<ReactNode> {
  const [graph, loaded] = await Promise.all([load(exploreGraph, {}), load(edgesToChoose, {})]);
  if (!loaded.ok) return <ErrorState error={loaded.error} />;
  const { repos, links, hints } = loaded.value;
  return (
    <>
      <Section
        title="What can break what?"
        description={
          repos.length > 1
            ? 'An edge says that a change to one repository must be checked in another too. A coupling says so both ways. Start with those that you know.'
            : 'There is one repository, so no edge is needed.'
        }
      >
        {graph.ok ? (
          <Card flush>
            <GraphDrawing drawing={graph.value.drawing} address={{ repo: [] }} />
          </Card>
        ) : (
          <ErrorState error={graph.error} />
        )}
        {graph.ok && <Problems problems={graph.value.problems} />}
        {links.length > 0 && (
          <ActionForm action={removeListedEdge} label="Declared edges" refusal="floating">
            <Rows>
              {links.map((each) => (
                <Row key={encodeEdge(each)}>
                  <span className="wrap-anywhere font-medium">{wordsFor(each)}</span>
                  {each.stray && <Badge tone="warn">Leads nowhere</Badge>}
                  <Submit
                    name="edge"
                    value={encodeEdge(each)}
                    aria-label={`Remove: ${wordsFor(each)}`}
                    variant="ghost"
                    size="small"
                    className="-my-1 ml-auto"
                  >
                    Remove
                  </Submit>
                </Row>
              ))}
            </Rows>
          </ActionForm>
        )}
      </Section>
      {hints.length > 0 && (
        <Section title="Suggested">
          <ActionForm action={addTickedEdges} label="Suggested edges" className="flex flex-col gap-3">
            <Named name="edges" label="Suggested" />
            <Rows>
              {hints.map((hint) => (
                <Row key={encodeEdge(hint)}>
                  <Checkbox
                    name="edges"
                    value={encodeEdge(hint)}
                    defaultChecked={!hint.replace}
                    label={<span className="wrap-anywhere font-medium">{wordsFor(hint)}</span>}
                  />
                  <span className="wrap-anywhere text-muted">
                    {hint.why} {hint.replace && 'The coupling takes the place of the edge between the two.'}
                  </span>
                </Row>
              ))}
            </Rows>
            <Submit variant="primary" className="w-fit">
              Add the ticked edges
            </Submit>
          </ActionForm>
        </Section>
      )}
      {repos.length > 1 && <EdgeForm repos={repos} />}
      <StepFooter back="found">
        <ButtonLink href={hrefs.setup({ step: 'gate' })} variant={hints.length === 0 ? 'primary' : 'secondary'}>
          {hints.length > 0 ? 'Go on without the suggested' : 'Go on to the gates'}
        </ButtonLink>
      </StepFooter>
    </>
  );
}
