import type { ReactNode } from 'react';
import { ErrorState } from '@/components/ui/error-state';
import { Card, Section } from '@/components/ui/section';
import { listExecutors } from '@/lib/operations/advisors/list';
import { listAdvice } from '@/lib/operations/advisors/records';
import { requestAdvice } from '@/lib/operations/advisors/request';
import { load, may } from '@/lib/server/page';
import { RequestForm } from './forms';
import { RunList } from './run-list';

export async function AdviceOnQuestion({ id, isOpen }: { id: string; isOpen: boolean }): Promise<ReactNode> {
  const mayAsk = isOpen && (await may(requestAdvice));
  const [given, listed] = await Promise.all([
    load(listAdvice, { consultation: id }),
    mayAsk ? load(listExecutors, {}) : null,
  ]);
  const runs = given.ok ? given.value.runs : [];
  const offered = listed?.ok && listed.value.ai_assist !== 'off' ? listed.value.executors : [];
  const executors = offered.filter(({ modes }) => modes.includes('ask') || modes.includes('council'));
  if (given.ok && runs.length + executors.length === 0) return null;
  return (
    <Section id="advice" title="Advice from models" description="It informs the answer, and never is the answer.">
      {!given.ok && <ErrorState error={given.error} />}
      {runs.length > 0 && <RunList runs={runs} gist />}
      {executors.length > 0 && (
        <Card>
          <RequestForm
            key={runs.length}
            consultation={id}
            executors={executors.map(({ name, provider }) => ({ name, provider }))}
          />
        </Card>
      )}
    </Section>
  );
}
