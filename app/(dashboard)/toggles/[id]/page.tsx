import type { ReactNode } from 'react';
import { Consequences, Dependents, LayerStack, TwoReasons } from '@/components/toggles/about';
import { ChangeSection, History } from '@/components/toggles/change';
import { ContextForm } from '@/components/toggles/context-form';
import { LoadFailurePage, SavedNotice } from '@/components/toggles/notices';
import { NotEnforced, Risk, Value } from '@/components/toggles/value';
import { contextInputOf, viewOf } from '@/components/toggles/view';
import { Problems } from '@/components/ui/error-state';
import { Page, PageHeader } from '@/components/ui/page';
import { Code } from '@/components/ui/text';
import { listChoices } from '@/lib/operations/toggles/choices';
import { explainToggle } from '@/lib/operations/toggles/explain';
import { load, titleFromParams } from '@/lib/server/page';
import { allValues, hrefs, idFromSegment, oneValue } from '@/lib/text/hrefs';

export const generateMetadata = titleFromParams<'id'>(({ id }) => id);

export default async function TogglePage(props: PageProps<'/toggles/[id]'>): Promise<ReactNode> {
  const id = idFromSegment((await props.params).id);
  const params = await props.searchParams;
  const view = viewOf(params);
  const input = { ...contextInputOf(view), id };
  const [explained, listed] = await Promise.all([load(explainToggle, input), load(listChoices, input)]);
  if (!explained.ok) return <LoadFailurePage title={id} error={explained.error} view={view} />;
  if (!listed.ok) return <LoadFailurePage title={id} error={listed.error} view={view} />;
  const [toggle, list] = [explained.value, listed.value];
  return (
    <Page>
      <PageHeader
        title={toggle.title}
        trail={[{ label: 'Toggles', href: hrefs.toggles(view) }]}
        marks={
          <>
            <Value value={toggle.setting?.value ?? null} variant={toggle.question ? 'pending' : 'chosen'} />
            <Risk risk={toggle.risk} />
            <NotEnforced enforced={toggle.enforced} />
          </>
        }
        description={
          <>
            <Code>{id}</Code> {toggle.summary}
          </>
        }
      />
      <SavedNotice numbers={allValues(params.saved)} list={list} />
      <Problems problems={[...(toggle.problem ? [toggle.problem] : []), ...list.problems]} />
      <ContextForm path={hrefs.toggle(id)} view={view} list={list} />
      <TwoReasons toggle={toggle} entry={list.choices.find(({ standing }) => standing === 'wins')} view={view} />
      <div className="grid items-start gap-6 xl:grid-cols-[minmax(0,1fr)_20rem]">
        <div className="flex min-w-0 flex-col gap-6">
          <LayerStack toggle={toggle} list={list} view={view} />
          <ChangeSection toggle={toggle} list={list} view={view} params={params} />
          <History id={id} view={view} before={Number(oneValue(params.before)) || undefined} list={list} />
        </div>
        <div className="flex min-w-0 flex-col gap-6">
          <Consequences toggle={toggle} />
          <Dependents toggle={toggle} />
        </div>
      </div>
    </Page>
  );
}
