import clsx from 'clsx';
import { CircleQuestionMark } from 'lucide-react';
import type { ReactNode } from 'react';
import { Fragment } from 'react';
import { EmptyState } from '@/components/ui/empty-state';
import { ErrorState } from '@/components/ui/error-state';
import { Link, TextLink } from '@/components/ui/link';
import { Notice } from '@/components/ui/notice';
import { Pagination } from '@/components/ui/pagination';
import { EmptyLine, Rows, Section } from '@/components/ui/section';
import { Table, Td, Th, Tr } from '@/components/ui/table';
import { Code } from '@/components/ui/text';
import { ASK } from '@/lib/engine/packs/toggles';
import type { Question } from '@/lib/engine/toggles/questions';
import { isChosen } from '@/lib/engine/toggles/resolve';
import { toggleMatrix } from '@/lib/operations/toggles/list';
import { load } from '@/lib/server/page';
import { plural } from '@/lib/system/words';
import { hrefs } from '@/lib/text/hrefs';
import { AnswerForm } from './answer-form';
import { type ChoiceList, type Group, isDecided, layersOf, type Row } from './choice-list';
import { defaultAddress, openForm, unshadowed } from './form-state';
import { Reason } from './reason';
import { Author, layerWords, NotEnforced, Risk, Value } from './value';
import { type View, viewFrom } from './view';

const EXCEPTIONS_IN_SIGHT = 4;
const LINE = 'grid items-start gap-x-4 gap-y-0.5 md:grid-cols-[7rem_11rem_minmax(0,1fr)]';

export function ToggleList({ groups, view }: { groups: Group[]; view: View }): ReactNode {
  return groups.map(({ title, rows }) => (
    <Section key={title} title={title}>
      <Rows>
        {rows.map((row) => (
          <ToggleRow key={row.id} row={row} view={view} />
        ))}
      </Rows>
    </Section>
  ));
}

function ToggleRow({ row, view }: { row: Row; view: View }): ReactNode {
  const { id, question, entry } = row;
  const decided = isDecided(row);
  const exceptions = row.exceptions.toSorted((a, b) => Number(Boolean(a.reason)) - Number(Boolean(b.reason)));
  const more = exceptions.length - EXCEPTIONS_IN_SIGHT;
  return (
    <li className="grid grid-cols-[minmax(0,1fr)_auto] gap-x-4 gap-y-1.5 px-3.5 py-2.5 xl:grid-cols-[11rem_minmax(0,1fr)_5.5rem]">
      <div className="wrap-anywhere">
        <TextLink quiet href={hrefs.toggle(id, view)} title={id}>
          {row.title}
        </TextLink>
        <NotEnforced enforced={row.enforced} />
      </div>
      <div className="xl:order-last">
        <Risk risk={row.risk} />
      </div>
      <div className="flex flex-col gap-2 max-xl:col-span-2">
        <div className={LINE}>
          <ValueAndLayer
            decided={decided}
            layer={layerWords({ ...row, name: entry?.name ?? null })}
            by={entry && <Author by={entry.by} />}
          >
            <Value value={row.value} variant={question ? 'pending' : decided ? 'chosen' : 'plain'} />
          </ValueAndLayer>
          <div className="min-w-0">
            {decided && <Reason value={row.value} reason={row.reason} />}
            {question && (
              <TextLink href={hrefs.toggles({ ...view, show: 'pending' })}>Pending: {question.question}</TextLink>
            )}
            {!decided && !question && <p className="text-faint">{row.summary}</p>}
          </div>
        </div>
        {exceptions.slice(0, EXCEPTIONS_IN_SIGHT).map((each) => (
          <div key={`${each.source} ${each.team}`} className={LINE}>
            <ValueAndLayer
              decided
              layer={
                <Link href={hrefs.toggle(id, viewFrom(view, each.address))} className="hover:underline">
                  {layerWords(each)}
                </Link>
              }
              by={<Author by={each.by} />}
            >
              <Value value={each.value} variant="chosen" />
            </ValueAndLayer>
            <Reason value={each.value} reason={each.reason} />
          </div>
        ))}
        {more > 0 && <TextLink href={hrefs.toggle(id, view, 'layers')}>{plural(more, 'more choice')}</TextLink>}
      </div>
    </li>
  );
}

interface ValueAndLayerProps {
  decided: boolean;
  layer: ReactNode;
  by: ReactNode;
  children: ReactNode;
}

function ValueAndLayer({ decided, layer, by, children }: ValueAndLayerProps): ReactNode {
  return (
    <div className="flex items-start gap-2 md:contents">
      {children}
      <p className={clsx('wrap-anywhere', !decided && 'text-faint')}>
        {layer}
        {by && <span className="text-faint text-xs max-md:ml-2 md:block">{by}</span>}
      </p>
    </div>
  );
}

interface MatrixProps {
  groups: Group[];
  view: View;
  page: number;
  hrefOf(page: number): string;
}

const PINNED = 'sticky left-0 px-3.5';

export async function Matrix({ groups, view, page, hrefOf }: MatrixProps): Promise<ReactNode> {
  const loaded = await load(toggleMatrix, { ...view, page });
  if (!loaded.ok) return <ErrorState error={loaded.error} />;
  const { repos, toggles, page_size, total } = loaded.value;
  if (total === 0)
    return <EmptyLine>No repository is declared. Add one to the descriptor, and it gets a column.</EmptyLine>;
  const head = (
    <>
      <Th className={`${PINNED} bg-canvas`}>Toggle</Th>
      {repos.map((repo) => (
        <Th key={repo}>
          <TextLink quiet href={hrefs.toggles({ ...view, repo })}>
            {repo}
          </TextLink>
        </Th>
      ))}
    </>
  );
  return (
    <div className="flex flex-col gap-2.5">
      <p className="text-muted">
        A boxed value is the repository's own choice. A faint one is a default or comes from the profile.
      </p>
      <Table label="Toggles by repository" head={head}>
        {groups.map(({ title, rows }) => (
          <Fragment key={title}>
            <tr className="bg-canvas">
              <th scope="rowgroup" className={`${PINNED} py-1.5 font-semibold text-xs`}>
                {title}
              </th>
              <td colSpan={repos.length} />
            </tr>
            {rows.map(({ id, title, enforced }) => (
              <Tr key={id}>
                <th scope="row" className={`${PINNED} min-w-36 bg-surface py-2`}>
                  <TextLink quiet href={hrefs.toggle(id, view)}>
                    {title}
                  </TextLink>
                  <NotEnforced enforced={enforced} />
                </th>
                {toggles
                  .find((each) => each.id === id)
                  ?.settings.map((setting, at) => (
                    <Td key={repos[at]} className="whitespace-nowrap">
                      <Link
                        href={hrefs.toggle(id, { ...view, repo: repos[at] })}
                        title={setting ? [layerWords(setting), setting.reason].filter(Boolean).join(': ') : undefined}
                        className={clsx(
                          'block font-mono text-xs leading-5 hover:underline',
                          !(setting && isChosen(setting)) && 'text-faint',
                        )}
                      >
                        {setting?.layer === 'repo' ? (
                          <Value value={setting.value} variant="chosen" />
                        ) : (
                          (setting?.value ?? 'no value')
                        )}
                        {setting?.layer === 'repo' && <span className="sr-only"> (its own)</span>}
                      </Link>
                    </Td>
                  ))}
              </Tr>
            ))}
          </Fragment>
        ))}
      </Table>
      <Pagination page={page} pageSize={page_size} total={total} hrefOf={hrefOf} />
    </div>
  );
}

interface PendingProps {
  rows: Row[];
  questions: Question[];
  list: ChoiceList;
  view: View;
}

export function Pending({ rows, questions, list, view }: PendingProps): ReactNode {
  const empty = (
    <EmptyState icon={CircleQuestionMark} title="Nothing is pending here">
      A toggle whose value is <Code>ask</Code> waits here for an answer, once the toggles that it depends on allow it.
    </EmptyState>
  );
  const elsewhere = rows.flatMap(({ title, exceptions }) =>
    exceptions.filter(({ value }) => value === ASK).map((entry) => ({ title, ...entry })),
  );
  const asking = list.choices.filter(({ id }) => questions.some((question) => question.id === id));
  const address = unshadowed(defaultAddress(view, list.scope, list.may_write), list.machine ? asking : []);
  const form = openForm(view, address, list.choices);
  return (
    <>
      {list.may_write !== 'nothing' ? (
        <AnswerForm initial={form} questions={questions} layers={layersOf(list)} empty={empty} />
      ) : questions.length > 0 ? (
        <ToggleList
          groups={[{ title: 'Waiting for a member or a lead', rows: rows.filter(({ question }) => question) }]}
          view={view}
        />
      ) : (
        empty
      )}
      {elsewhere.length > 0 && (
        <Notice title="Left open elsewhere">
          {elsewhere.map(({ id, title, source, team, address }) => (
            <p key={`${id} ${source} ${team}`}>
              <TextLink href={hrefs.toggle(id, viewFrom(view, address))}>
                {title} in {source}
              </TextLink>
            </p>
          ))}
        </Notice>
      )}
    </>
  );
}
