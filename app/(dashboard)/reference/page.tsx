import { FileJson } from 'lucide-react';
import type { ReactNode } from 'react';
import { MethodMark } from '@/components/reference/fields';
import { Button, buttonClass } from '@/components/ui/button';
import { Command } from '@/components/ui/command';
import { SearchInput } from '@/components/ui/fields';
import { Link } from '@/components/ui/link';
import { Page, PageHeader } from '@/components/ui/page';
import { Card, EmptyLine, ListSection } from '@/components/ui/section';
import { Tabs } from '@/components/ui/tabs';
import { Code } from '@/components/ui/text';
import { groupOf, groupsOf, idOf } from '@/lib/server/api/openapi';
import { API_ROOT, type Route } from '@/lib/server/api/route';
import { ROUTES } from '@/lib/server/api/routes';
import { pageContext } from '@/lib/server/page';
import { runtime } from '@/lib/server/runtime';
import { hrefs, oneValue } from '@/lib/text/hrefs';

export const metadata = { title: 'API' };

export default async function ReferencePage({ searchParams }: PageProps<'/reference'>): Promise<ReactNode> {
  await pageContext();
  const query = await searchParams;
  const [q = '', group] = [oneValue(query.q), oneValue(query.group)];
  const words = q.toLowerCase().split(/\s+/);
  const routes = ROUTES.filter(({ method, path, summary, about = '' }) => {
    const text = `${method} ${path} ${summary} ${about}`.toLowerCase();
    return words.every((word) => text.includes(word)) && (!group || groupOf(path) === group);
  });
  const tabs = [undefined, ...groupsOf(ROUTES)].map((name) => ({
    label: name ?? 'All',
    href: hrefs.reference({ group: name, q }),
    current: name === group,
  }));
  return (
    <Page>
      <PageHeader
        title="API"
        description="Every route answers with the JSON that the CLI prints."
        actions={
          <a href={`${API_ROOT}/openapi.json`} className={buttonClass()}>
            <FileJson size={14} aria-hidden /> OpenAPI 3.1
          </a>
        }
      />
      <Card className="flex flex-col gap-3">
        <Command>{`curl -sS --fail-with-body -H "Authorization: Bearer $DECK_TOKEN" '${runtime().address}${API_ROOT}/bundles/TASK/verdict?require=ready'`}</Command>
        <p className="text-muted">
          <Code>deck token create</Code> makes a token. Percent-encode each name in a path. A list that goes on has a{' '}
          <Code>Link</Code> header. An error is <Code>application/problem+json</Code>, and its <Code>next</Code> is the
          way out.
        </p>
      </Card>
      <div className="flex flex-wrap items-center justify-between gap-3">
        <Tabs label="Group" tabs={tabs} />
        <form className="flex gap-2">
          <SearchInput label="Find a route" name="q" defaultValue={q} />
          <Button type="submit">Find</Button>
        </form>
      </div>
      {routes.length === 0 && <EmptyLine>No route matches. Try fewer words, or another group.</EmptyLine>}
      {groupsOf(routes).map((name) => (
        <Group key={name} name={name} routes={routes.filter(({ path }) => groupOf(path) === name)} />
      ))}
    </Page>
  );
}

function Group({ name, routes }: { name: string; routes: Route[] }): ReactNode {
  return (
    <ListSection title={name}>
      {routes.map((route) => (
        <li key={idOf(route)}>
          <Link
            href={hrefs.route(idOf(route))}
            className="grid grid-cols-[4rem_1fr] items-baseline gap-x-2 px-3.5 py-2 -outline-offset-2 hover:bg-canvas lg:grid-cols-[4rem_19rem_1fr]"
          >
            <span>
              <MethodMark method={route.method} />
            </span>
            <span className="wrap-anywhere font-medium font-mono text-xs">{route.path}</span>
            <span className="text-muted max-lg:col-start-2">{route.summary}</span>
          </Link>
        </li>
      ))}
    </ListSection>
  );
}
