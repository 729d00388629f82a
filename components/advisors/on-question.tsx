import type { ReactNode } from 'react';
import { ErrorState } from '@/components/ui/error-state';
import { Card, Section } from '@/components/ui/section';
import { requestAdvice } from '@/lib/operations/advisors/consult';
import { listExecutors } from '@/lib/operations/advisors/executors';
import { listAdvice } from '@/lib/operations/advisors/runs';
import { load, may } from '@/lib/server/page';
import { AdviceList } from './advice-list';
import { RequestForm } from './forms';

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
      {runs.length > 0 && <AdviceList runs={runs} gist />}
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
