import { MessagesSquare } from 'lucide-react';
import type { ReactNode } from 'react';
import { AdviceList } from '@/components/advisors/advice-list';
import { Executors } from '@/components/advisors/executors';
import { ButtonLink } from '@/components/ui/button';
import { EmptyState } from '@/components/ui/empty-state';
import { ErrorState } from '@/components/ui/error-state';
import { TextLink } from '@/components/ui/link';
import { Page, PageHeader } from '@/components/ui/page';
import { EmptyLine, Section } from '@/components/ui/section';
import { Code } from '@/components/ui/text';
import { listExecutors } from '@/lib/operations/advisors/executors';
import { listAdvice } from '@/lib/operations/advisors/runs';
import { load } from '@/lib/server/page';
import { hrefs, pageNumber } from '@/lib/text/hrefs';

export const metadata = { title: 'Advisors' };

const ASSIST: Record<string, string> = {
  off: 'deck calls no model',
  ask: 'Each call needs a confirmation',
  allow: 'Calls need no confirmation',
};

export default async function AdvisorsPage({ searchParams }: PageProps<'/advisors'>): Promise<ReactNode> {
  const page = pageNumber((await searchParams).page);
  const [listed, given] = await Promise.all([load(listExecutors, {}), load(listAdvice, { page })]);
  return (
    <Page>
      <PageHeader title="Advisors" description="Other models that deck may consult, and what they said." />
      <Section
        id="executors"
        title="Executors"
        actions={listed.ok && <TextLink href={hrefs.toggle('ai_assist')}>{ASSIST[listed.value.ai_assist]}</TextLink>}
      >
        {!listed.ok && <ErrorState error={listed.error} />}
        {listed.ok && listed.value.executors.length > 0 && <Executors executors={listed.value.executors} />}
        {listed.ok && listed.value.executors.length === 0 && (
          <EmptyState icon={MessagesSquare} title="No executor is declared" command="deck advisor doctor">
            Name the Claude, Codex or Gemini CLI, a command or an OpenAI-compatible server in{' '}
            <Code>config/executors.yaml</Code> of a pack. Then check it:
          </EmptyState>
        )}
      </Section>
      <Section id="runs" title="Runs">
        {!given.ok && <ErrorState error={given.error} />}
        {given.ok && given.value.runs.length > 0 && <AdviceList runs={given.value.runs} />}
        {given.ok && given.value.runs.length === 0 && (
          <EmptyLine>
            No model has been asked. A lead asks from a question's page, and anyone with <Code>deck advisor ask</Code>.
          </EmptyLine>
        )}
        <div className="flex gap-2 empty:hidden">
          {page > 1 && (
            <ButtonLink size="small" href={hrefs.advisors({ page: page - 1 })}>
              Newer
            </ButtonLink>
          )}
          {given.ok && given.value.next !== null && (
            <ButtonLink size="small" href={hrefs.advisors({ page: page + 1 })}>
              Older
            </ButtonLink>
          )}
        </div>
      </Section>
    </Page>
  );
}
