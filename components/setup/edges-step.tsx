import type { ReactNode } from 'react';
import { GraphDrawing } from '@/components/graph/drawing';
import { Badge } from '@/components/ui/badge';
import { ButtonLink } from '@/components/ui/button';
import { ErrorState, Problems } from '@/components/ui/error-state';
import { Checkbox, Named } from '@/components/ui/fields';
import { ActionForm, Submit } from '@/components/ui/form';
import { TextLink } from '@/components/ui/link';
import { Notice } from '@/components/ui/notice';
import { Card, More, Row, Rows, Section } from '@/components/ui/section';
import { exploreGraph } from '@/lib/operations/graph/explore';
import type { OutputOf } from '@/lib/operations/operation';
import { edgesToChoose } from '@/lib/operations/setup/guided';
import { load } from '@/lib/server/page';
import { listOf, unique } from '@/lib/system/words';
import { hrefs } from '@/lib/text/hrefs';
import { addTickedEdges, removeListedEdge } from './actions';
import { EdgeForm } from './edge-form';
import { encodeEdge } from './edge-value';
import { FoundEdges, Unread } from './found';
import { StepFooter } from './steps';

const wordsFor = ({ from, to, couple }: { from: string; to: string; couple: boolean }): string =>
  `${from} ${couple ? 'is coupled to' : 'can break'} ${to}`;

const LINKS_IN_SIGHT = 12;

type Choice = OutputOf<typeof edgesToChoose>;

export async function EdgesStep(): Promise<ReactNode> {
  const [graph, loaded] = await Promise.all([load(exploreGraph, {}), load(edgesToChoose, {})]);
  if (!loaded.ok) return <ErrorState error={loaded.error} />;
  const { repos, links, found, hints } = loaded.value;
  const isOpen = found.edges.length > 0;
  const whole = unique(found.units.flatMap(({ replaces }) => replaces ?? []));
  const declared = <DeclaredEdges links={links} />;
  return (
    <>
      <Section
        title="What can break what?"
        description={
          repos.length > 1
            ? 'An edge says that a change to one repository must be checked in another too. A coupling says so both ways.'
            : 'There is one repository, so no edge is needed.'
        }
      >
        <Unread found={found} />
        {whole.length > 0 && (
          <Notice>
            The packages of {listOf(whole)} count as one. To give each its own edges and gates,{' '}
            <TextLink href={hrefs.setup({ step: 'found' })}>tick them in the first step</TextLink>.
          </Notice>
        )}
        {!graph.ok && <ErrorState error={graph.error} />}
        {graph.ok && (links.length > 0 || !isOpen) && (
          <Card flush>
            <GraphDrawing drawing={graph.value.drawing} address={{ repo: [] }} />
          </Card>
        )}
        {graph.ok && <Problems problems={graph.value.problems} />}
        {links.length > LINKS_IN_SIGHT ? (
          <More label={`All ${links.length} that are declared`}>{declared}</More>
        ) : (
          declared
        )}
      </Section>
      {isOpen && <FoundEdges key={found.edges.map(({ id }) => id).join()} edges={found.edges} />}
      {hints.length > 0 && <GuessedEdges hints={hints} />}
      {repos.length > 1 && <EdgeForm repos={repos} />}
      <StepFooter back="found">
        <ButtonLink href={hrefs.setup({ step: 'gate' })} variant={isOpen ? 'secondary' : 'primary'}>
          {isOpen ? 'Go on without those found' : 'Go on to the gates'}
        </ButtonLink>
      </StepFooter>
    </>
  );
}

function DeclaredEdges({ links }: Pick<Choice, 'links'>): ReactNode {
  if (links.length === 0) return null;
  return (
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
  );
}

function GuessedEdges({ hints }: Pick<Choice, 'hints'>): ReactNode {
  const edges = hints.map((hint) => ({ ...hint, couple: false }));
  return (
    <Section
      title="Guessed from the history"
      count={edges.length}
      description="These keep changing together, and no manifest links them. Tick those that you know to be right."
    >
      <ActionForm action={addTickedEdges} label="Edges from the history" className="flex flex-col gap-3">
        <Named name="edges" label="Guessed from the history" />
        <Rows>
          {edges.map((edge) => (
            <Row key={encodeEdge(edge)}>
              <Checkbox
                name="edges"
                value={encodeEdge(edge)}
                label={<span className="wrap-anywhere font-medium">{wordsFor(edge)}</span>}
              />
              <span className="wrap-anywhere text-muted">{edge.why}</span>
            </Row>
          ))}
        </Rows>
        <Submit className="w-fit">Add the ticked guesses</Submit>
      </ActionForm>
    </Section>
  );
}
