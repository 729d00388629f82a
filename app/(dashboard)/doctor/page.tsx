import type { ReactNode } from 'react';
import { AreaList, AreaSection } from '@/components/doctor/areas';
import { ErrorPage } from '@/components/ui/load-errors';
import { Notice } from '@/components/ui/notice';
import { Page, PageHeader } from '@/components/ui/page';
import { doctor } from '@/lib/operations/doctor/check';
import { load } from '@/lib/server/page';

export const metadata = { title: 'Doctor' };

const HEADER = {
  title: 'Doctor',
  description: 'What is wrong with the set-up where this server runs, and what clears it.',
};

export default async function DoctorPage(): Promise<ReactNode> {
  const loaded = await load(doctor, {});
  if (!loaded.ok) return <ErrorPage {...HEADER} error={loaded.error} />;

  const { ok, headline, warnings, not_tested, areas } = loaded.value;
  const tone = !ok ? 'bad' : warnings > 0 ? 'warn' : not_tested.length > 0 ? 'neutral' : 'good';
  const wrong = ['problem', 'warning'].flatMap((wanted) => areas.filter(({ status }) => status === wanted));
  return (
    <Page>
      <PageHeader {...HEADER} />
      <Notice tone={tone} title={headline}>
        The doctor repairs nothing and runs no gate. It looks again each time this page loads.
      </Notice>
      {wrong.map((area) => (
        <AreaSection key={area.id} area={area} />
      ))}
      <AreaList areas={areas} />
    </Page>
  );
}
