import type { Metadata } from 'next';
import { notFound } from 'next/navigation';
import { cache, type ReactNode } from 'react';
import { SharedBundle } from '@/components/bundles/shares/shared-bundle';
import { openShare } from '@/lib/operations/bundles/shares';
import { loadByKey } from '@/lib/server/page';
import { oneValue } from '@/lib/text/hrefs';

export const dynamic = 'force-dynamic';

const open = cache((key: string) => loadByKey(openShare, { key }));
const opened = async ({ searchParams }: PageProps<'/share'>) => open(oneValue((await searchParams).key) ?? '');

export async function generateMetadata(props: PageProps<'/share'>): Promise<Metadata> {
  const loaded = await opened(props);
  return { title: loaded.ok ? `Bundle of ${loaded.value.task}` : 'Shared bundle', referrer: 'no-referrer' };
}

export default async function SharePage(props: PageProps<'/share'>): Promise<ReactNode> {
  const loaded = await opened(props);
  if (!loaded.ok && loaded.error.code === 'not_found') notFound();
  // The server's log gets the cause; a stranger gets the error page, which in production has none.
  if (!loaded.ok) throw new Error(loaded.error.message);
  const query = await props.searchParams;
  return <SharedBundle share={loaded.value} secret={oneValue(query.key) ?? ''} query={query} />;
}
