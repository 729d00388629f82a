import type { ReactNode } from 'react';
import { Described, Fields, fieldsOf, MethodMark, typeOf } from '@/components/reference/fields';
import { Command } from '@/components/ui/command';
import { ErrorPage } from '@/components/ui/load-errors';
import { Page, PageHeader } from '@/components/ui/page';
import { Fact, Facts, More, Row, Rows, Section } from '@/components/ui/section';
import { curlOf } from '@/lib/server/api/curl';
import { bodyOf, groupOf, idOf, jsonSchemaOf, PROBLEM_WORDS, parametersOf } from '@/lib/server/api/openapi';
import { bodyLimitOf } from '@/lib/server/api/request-body';
import { ROUTES } from '@/lib/server/api/routes';
import { pageContext } from '@/lib/server/page';
import { runtime } from '@/lib/server/runtime';
import { hrefs } from '@/lib/text/hrefs';

export const metadata = { title: 'API' };

const TOP = { label: 'API', href: hrefs.reference() };

export default async function RoutePage({ params }: PageProps<'/reference/[id]'>): Promise<ReactNode> {
  await pageContext();
  const { id } = await params;
  const route = ROUTES.find((each) => idOf(each) === id);
  if (!route) {
    const error = {
      code: 'not_found',
      message: 'The API has no such route.',
      next: 'Pick one from its list.',
    } as const;
    return <ErrorPage title="Unknown route" trail={[TOP]} error={error} />;
  }
  const { method, path, summary, about, roles, output, paged } = route;
  const parameters = parametersOf(route).map(({ name, schema, description, required, in: place }) => ({
    name,
    schema: { ...schema, ...(description && { description }) },
    mark: place === 'path' ? 'in the path' : required ? 'required' : undefined,
  }));
  const body = bodyOf(route);
  const reply = typeof output === 'string' ? null : jsonSchemaOf(output, 'output');
  const [bodyFields, replyFields] = [fieldsOf(body ?? {}, 'request'), fieldsOf(reply ?? {}, 'reply')];
  return (
    <Page>
      <PageHeader
        trail={[TOP, { label: groupOf(path), href: hrefs.reference({ group: groupOf(path) }) }]}
        title={<span className="font-mono">{path}</span>}
        marks={<MethodMark method={method} />}
        description={<Described text={`${summary}. ${about ?? ''}`} />}
      />
      <Facts>
        <Fact label="Roles">{roles === 'anyone' ? 'Needs no token' : roles.join(', ')}</Fact>
        <Fact label="Answers with">{reply ? `JSON: ${typeOf(reply)}` : String(output)}</Fact>
        {body && <Fact label="Body">JSON, at most {bodyLimitOf(route) / 1024 / 1024} MiB</Fact>}
        {paged && <Fact label="Paged">Follow the Link header</Fact>}
      </Facts>
      <Command>{curlOf(route, runtime().address)}</Command>
      <div className="grid items-start gap-6 lg:grid-cols-2">
        {parameters.length + bodyFields.length > 0 && (
          <div className="flex min-w-0 flex-col gap-6">
            {bodyFields.length > 0 && (
              <Section title="Body">
                <Fields fields={bodyFields} side="request" />
              </Section>
            )}
            {parameters.length > 0 && (
              <Section title="Parameters">
                <Fields fields={parameters} side="request" />
              </Section>
            )}
          </div>
        )}
        {replyFields.length > 0 && (
          <Section title={reply?.type === 'array' ? 'Each item of the reply' : 'Reply'}>
            <Fields fields={replyFields} side="reply" />
          </Section>
        )}
      </div>
      <More label="Errors">
        <Rows>
          {Object.entries(PROBLEM_WORDS).map(([status, text]) => (
            <Row key={status}>
              <span className="font-medium font-mono text-xs">{status}</span>
              <span className="min-w-0 flex-1 text-muted">
                <Described text={text} />
              </span>
            </Row>
          ))}
        </Rows>
      </More>
    </Page>
  );
}
