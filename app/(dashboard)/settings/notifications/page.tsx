import { Bell } from 'lucide-react';
import type { ReactNode } from 'react';
import { AddChannelForm, ChannelRow, DeliveryRow } from '@/components/notifications/channels';
import { ButtonLink } from '@/components/ui/button';
import { EmptyState } from '@/components/ui/empty-state';
import { ErrorState } from '@/components/ui/error-state';
import { Rows, Section } from '@/components/ui/section';
import { Tabs } from '@/components/ui/tabs';
import { listChannels } from '@/lib/operations/notifications/channels';
import { listDeliveries } from '@/lib/operations/notifications/deliveries';
import { load } from '@/lib/server/page';
import { hrefs, oneValue, type Query, type SearchParams } from '@/lib/text/hrefs';

export const metadata = { title: 'Notifications' };

const FILTERS = [
  { label: 'All', state: undefined, none: 'Nothing has been sent yet.' },
  { label: 'Waiting', state: 'waiting', none: 'No delivery is waiting.' },
  { label: 'Failed', state: 'failed', none: 'No delivery has failed.' },
] as const;

const pageHref = (query: Query): string => hrefs.settings('notifications', query);

export default async function NotificationsPage({
  searchParams,
}: PageProps<'/settings/notifications'>): Promise<ReactNode> {
  const listed = await load(listChannels, {});
  if (!listed.ok) return <ErrorState error={listed.error} />;
  const { channels } = listed.value;
  return (
    <>
      <Section
        title="Channels"
        count={channels.length}
        description="Where deck tells people that something needs them."
      >
        {channels.length === 0 ? (
          <EmptyState icon={Bell} title="Nobody is told yet">
            Add a Slack channel or a webhook, to hear of questions, answers, decisions and verdicts.
          </EmptyState>
        ) : (
          <Rows>
            {channels.map((channel) => (
              <ChannelRow key={channel.name} channel={channel} />
            ))}
          </Rows>
        )}
      </Section>
      <Section title="Add a channel">
        <AddChannelForm channels={channels.map(({ name }) => name)} />
      </Section>
      {channels.length > 0 && <Log query={await searchParams} />}
    </>
  );
}

async function Log({ query }: { query: SearchParams }): Promise<ReactNode> {
  const { state, none } = FILTERS.find((filter) => filter.state === oneValue(query.state)) ?? FILTERS[0];
  const log = await load(listDeliveries, { state, before: oneValue(query.before) });
  if (!log.ok) return <ErrorState error={log.error} />;
  const { deliveries, next } = log.value;
  const tabs = FILTERS.map((filter) => ({
    label: filter.label,
    href: pageHref({ state: filter.state }),
    current: filter.state === state,
  }));
  return (
    <Section title="Deliveries" actions={<Tabs label="State" tabs={tabs} />}>
      <Rows empty={none}>
        {deliveries.map((delivery) => (
          <DeliveryRow key={delivery.id} delivery={delivery} now={Date.now()} />
        ))}
      </Rows>
      {next && (
        <ButtonLink href={pageHref({ state, before: next })} size="small" className="self-end">
          Older
        </ButtonLink>
      )}
    </Section>
  );
}
