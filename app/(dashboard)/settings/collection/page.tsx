import { GitBranch } from 'lucide-react';
import type { ReactNode } from 'react';
import { Badge } from '@/components/ui/badge';
import { EmptyState } from '@/components/ui/empty-state';
import { ErrorState } from '@/components/ui/error-state';
import { ActionForm, Submit } from '@/components/ui/form';
import { TextLink } from '@/components/ui/link';
import { Fact, Facts, ListSection, Row, Section } from '@/components/ui/section';
import { Code, MessageLine } from '@/components/ui/text';
import { Time } from '@/components/ui/time';
import { ASIDE_STATES, ASIDE_WHY } from '@/lib/engine/hosting/clone-state';
import { isTeamServer } from '@/lib/engine/workspace/location';
import { type AsideView, fetchCollection, setAsideEdits, showCollection } from '@/lib/operations/hosting/collection';
import { load, may, pageContext } from '@/lib/server/page';

export const metadata = { title: 'Collection' };

export default async function CollectionPage(): Promise<ReactNode> {
  if (!isTeamServer((await pageContext()).env)) {
    return (
      <EmptyState icon={GitBranch} title="Edits stay in your own checkout" command="deck serve --collection DIR">
        Commit and push them as usual. A team server does that itself, and shows here how its clone stands.
      </EmptyState>
    );
  }
  const loaded = await load(showCollection, {});
  if (!loaded.ok) return <ErrorState error={loaded.error} />;
  const { remote, branch, head, edits, fetch_seconds, fetched_at, trouble, waiting, aside } = loaded.value;
  const maySetAside = loaded.value.can_set_aside && (await may(setAsideEdits));
  return (
    <>
      <Section
        title="The server's clone"
        description={`It fetches every ${fetch_seconds} seconds, and before each edit.`}
        actions={(await may(fetchCollection)) && <CloneButton move="fetch">Fetch now</CloneButton>}
      >
        {trouble && (
          <ErrorState error={trouble} action={maySetAside && <CloneButton move="set-aside">Set aside</CloneButton>} />
        )}
        <Facts>
          <Fact label="Follows">{remote ? `${branch} of ${remote}` : 'No remote'}</Fact>
          <Fact label="In force">
            {head ? (
              <>
                <Code>{head.commit.slice(0, 7)}</Code> {head.title}
              </>
            ) : (
              'No commit'
            )}
          </Fact>
          <Fact label="Fetched">{fetched_at ? <Time at={fetched_at} /> : 'Never'}</Fact>
          <Fact label="An edit">
            {edits ? { push: 'Is pushed', pull_request: 'Opens a pull request' }[edits] : 'Unknown'}
          </Fact>
        </Facts>
      </Section>
      <ListSection title="In force here, and not pushed">
        {waiting.map(({ commit, title, author, at }) => (
          <Row key={commit}>
            <Code>{commit.slice(0, 7)}</Code>
            <span className="wrap-anywhere mr-auto">{title}</span>
            <span className="text-faint">
              {author}, <Time at={at} />
            </span>
          </Row>
        ))}
      </ListSection>
      <ListSection title="On a branch of their own" description="Each holds once it is merged.">
        {aside.map((each) => (
          <AsideRow key={each.branch} aside={each} />
        ))}
      </ListSection>
    </>
  );
}

function AsideRow({ aside }: { aside: AsideView }): ReactNode {
  const { branch, title, author, at, why, state, pull, problem } = aside;
  return (
    <Row>
      <Badge tone={problem ? 'warn' : state === 'open' ? 'accent' : 'neutral'}>{ASIDE_STATES[state]}</Badge>
      <span className="wrap-anywhere">{title}</span>
      {pull ? <TextLink href={pull.url}>#{pull.number}</TextLink> : <Code>{branch}</Code>}
      <span className="ml-auto text-faint">
        {author}, {ASIDE_WHY[why]} <Time at={at} />
      </span>
      {problem && <MessageLine text={`${problem.message} ${problem.next}`} className="w-full text-muted" />}
    </Row>
  );
}

function CloneButton({ move, children }: { move: 'fetch' | 'set-aside'; children: ReactNode }): ReactNode {
  return (
    <ActionForm
      label={move === 'fetch' ? 'Fetch the collection' : 'Set the edits aside'}
      action={move === 'fetch' ? 'collection.fetch' : 'collection.set_aside'}
      className="flex flex-col items-start gap-2"
    >
      <Submit>{children}</Submit>
    </ActionForm>
  );
}
