import type { ReactNode } from 'react';
import { RunMarks } from '@/components/advisors/advice-list';
import { CancelForm } from '@/components/advisors/forms';
import { AdviceResult } from '@/components/advisors/result';
import { TextLink } from '@/components/ui/link';
import { ErrorPage } from '@/components/ui/load-errors';
import { Markdown } from '@/components/ui/markdown';
import { Page, PageHeader } from '@/components/ui/page';
import { Card } from '@/components/ui/section';
import { Time } from '@/components/ui/time';
import { KIND_WORDS } from '@/lib/engine/advisors/outcome';
import { isOpen } from '@/lib/engine/advisors/run';
import { requestAdvice } from '@/lib/operations/advisors/consult';
import { showAdvice } from '@/lib/operations/advisors/runs';
import { load, may, pageContext } from '@/lib/server/page';
import { listOf } from '@/lib/system/words';
import { hrefs, idFromSegment } from '@/lib/text/hrefs';

export const metadata = { title: 'Advice' };

const TRAIL = [{ label: 'Advisors', href: hrefs.advisors() }];

export default async function AdvicePage({ params }: PageProps<'/advisors/[id]'>): Promise<ReactNode> {
  const loaded = await load(showAdvice, { id: idFromSegment((await params).id) });
  if (!loaded.ok) return <ErrorPage title="Advice" trail={TRAIL} error={loaded.error} />;
  const run = loaded.value;
  const mayCancel = isOpen(run) && ((await may(requestAdvice)) || (await pageContext()).actor.name === run.by);
  return (
    <Page>
      <PageHeader
        trail={TRAIL}
        title={KIND_WORDS[run.kind]}
        marks={<RunMarks run={run} />}
        description={
          <>
            Asked by {run.by}, <Time at={run.started} />
            {run.task && (
              <>
                , for <TextLink href={hrefs.task(run.task)}>{run.task}</TextLink>
              </>
            )}
            {run.consultation && (
              <>
                , as advice on <TextLink href={hrefs.question(run.consultation)}>a question</TextLink>
              </>
            )}
            .
          </>
        }
        actions={mayCancel && <CancelForm id={run.id} />}
      />
      <Card>
        <Markdown text={run.question} className="font-medium" />
        {run.files.length > 0 && <p className="wrap-anywhere mt-1 text-muted">Sent with {listOf(run.files, 20)}.</p>}
      </Card>
      <AdviceResult run={run} />
    </Page>
  );
}
