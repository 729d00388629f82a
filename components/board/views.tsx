import clsx from 'clsx';
import { Info } from 'lucide-react';
import Form from 'next/form';
import type { ReactNode } from 'react';
import { FilterButtons } from '@/components/ui/button';
import { HiddenFields, Options, SearchInput, Select } from '@/components/ui/fields';
import { TextLink } from '@/components/ui/link';
import { Notice } from '@/components/ui/notice';
import { EmptyLine } from '@/components/ui/section';
import { Table, Td, Th, Tr } from '@/components/ui/table';
import { sharingNote } from '@/lib/engine/board/sharing';
import { DONE } from '@/lib/engine/board/task';
import { NO_SCOPE } from '@/lib/engine/workspace/selection';
import type { Card } from '@/lib/operations/board/cards';
import type { BoardView } from '@/lib/operations/board/view';
import { unique } from '@/lib/system/words';
import { hrefs } from '@/lib/text/hrefs';
import { type BoardAddress, isFiltered, STATUS_WORDS } from './address';
import {
  ClaimButton,
  CodeSeenAt,
  Flags,
  Holder,
  PickButton,
  Reach,
  ReadinessMark,
  TaskCard,
  type Viewer,
  Waits,
} from './card';

type Props = { board: BoardView } & Viewer;

const NO_MATCH = 'No task matches these filters.';

export function Groups({ board: { groups, unplaced, cautions, partial }, ...viewer }: Props): ReactNode {
  if (groups.length + unplaced.total === 0) {
    const allDone = partial ? 'Every task that could be read is done.' : 'Every task is done.';
    return <EmptyLine>{isFiltered(viewer.address) ? 'No unfinished task matches these filters.' : allDone}</EmptyLine>;
  }
  const cardsOf = (cards: Card[]): ReactNode => cards.map((card) => <TaskCard key={card.id} card={card} {...viewer} />);
  return (
    <div className="flex flex-col gap-3">
      {cautions.length > 0 && (
        <Notice tone="warn" title="Side by side, with care">
          {cautions.map((text) => (
            <p key={text}>{text}</p>
          ))}
        </Notice>
      )}
      {groups.map(({ index, size, cards, shared }) => (
        <Lane
          key={index}
          title={`Group ${index}`}
          note={`${size > 1 ? `${size} side by side` : 'On its own'}${cards.length < size ? `, ${cards.length} shown` : ''}`}
        >
          {cardsOf(cards)}
          {shared.length > 0 && (
            <p role="note" className="col-span-full flex gap-1.5 px-1.5 py-0.5 text-muted text-xs">
              <Info size={12} aria-hidden className="mt-0.5 text-faint" />
              <span className="wrap-anywhere min-w-0">{sharingNote(shared)}</span>
            </p>
          )}
        </Lane>
      ))}
      {unplaced.total > 0 && (
        <Lane
          title={STATUS_WORDS.unplaced}
          note={
            <>
              Correct their <code>depends_on</code>.{' '}
              <ShowAllLink {...unplaced} status="unplaced" address={viewer.address} />
            </>
          }
        >
          {cardsOf(unplaced.cards)}
        </Lane>
      )}
    </div>
  );
}

function Lane({ title, note, children }: { title: string; note: ReactNode; children: ReactNode }): ReactNode {
  return (
    <section aria-label={title} className="grid gap-2 rounded-xl border bg-canvas p-2 md:grid-cols-[8.5rem_1fr]">
      <div className="flex flex-wrap items-baseline gap-x-2 px-1.5 md:flex-col md:py-2">
        <h2 className="font-semibold">{title}</h2>
        <p className="text-faint text-xs">{note}</p>
      </div>
      <div className="grid min-w-0 grid-cols-[repeat(auto-fill,minmax(min(100%,20rem),1fr))] gap-2">{children}</div>
    </section>
  );
}

/** Leads from a capped list to the whole of it. */
function ShowAllLink(props: BoardView['unplaced'] & { status: string; address: BoardAddress }): ReactNode {
  const { total, cards, status, address } = props;
  if (total <= cards.length) return null;
  return (
    <TextLink href={hrefs.board({ ...address, view: 'table', status, page: null })}>All {total} in the table</TextLink>
  );
}

export function Columns({ board, ...viewer }: Props): ReactNode {
  if (board.columns.every(({ total }) => total === 0)) return <EmptyLine>{NO_MATCH}</EmptyLine>;
  const columns = board.columns.filter(({ stage, total }) => stage !== 'other' || total > 0);
  return (
    <div
      className={clsx(
        'grid items-start gap-3',
        columns.length > 3 ? 'md:grid-cols-2 xl:grid-cols-4' : 'md:grid-cols-3',
      )}
    >
      {columns.map(({ stage, total, cards }) => (
        <section
          key={stage}
          aria-label={STATUS_WORDS[stage]}
          className="flex min-w-0 flex-col gap-2 rounded-xl border bg-canvas p-2"
        >
          <h2 className="px-1.5 pt-0.5 font-semibold">
            {STATUS_WORDS[stage]} <span className="ml-1 font-normal text-faint tabular-nums">{total}</span>
          </h2>
          {cards.map((card) => (
            <TaskCard key={card.id} card={card} {...viewer} />
          ))}
          <p className="px-1.5 pb-1 text-faint empty:hidden">
            {total === 0 ? (
              'None.'
            ) : (
              <ShowAllLink total={total} cards={cards} status={stage} address={viewer.address} />
            )}
          </p>
        </section>
      ))}
    </div>
  );
}

export function TaskTable({ board: { rows }, address, mayWork }: Props): ReactNode {
  if (rows.length === 0) return <EmptyLine>{NO_MATCH}</EmptyLine>;
  const head = (
    <>
      <Th>Task</Th>
      <Th secondary>Group</Th>
      <Th>Holder</Th>
      <Th>Readiness</Th>
      <Th secondary>Why it waits</Th>
      <Th>
        <span className="sr-only">Actions</span>
      </Th>
    </>
  );
  return (
    <Table label="Tasks" head={head}>
      {rows.map((card) => (
        <Tr key={card.id} className={address.why.includes(card.id) ? 'bg-accent-soft' : undefined}>
          <Td className="min-w-56">
            <p className="wrap-anywhere">
              <TextLink quiet href={hrefs.task(card.id)}>
                <span className="mr-1 font-mono font-normal text-faint text-xs">{card.id}</span> {card.title}
              </TextLink>{' '}
              <Flags task={card} />
            </p>
            <Reach card={card} />
          </Td>
          <Td secondary className="text-muted tabular-nums">
            {card.group ?? (card.status === DONE ? 'Done' : 'None')}
          </Td>
          <Td className="min-w-36">
            <Holder card={card} />
          </Td>
          <Td>
            <div className="flex flex-col items-start gap-0.5 whitespace-nowrap">
              <ReadinessMark card={card} />
              <CodeSeenAt card={card} />
            </div>
          </Td>
          <Td secondary className="w-[28%]">
            <Waits card={card} address={address} />
          </Td>
          <Td>
            <div className="-my-1 flex justify-end gap-1">
              {mayWork && <ClaimButton card={card} />}
              <PickButton card={card} address={address} />
            </div>
          </Td>
        </Tr>
      ))}
    </Table>
  );
}

export function Filters({ board, address }: { board: BoardView; address: BoardAddress }): ReactNode {
  const { view, why, repo, holder, status, q } = address;
  const { scopes, repos, holders } = board.filters;
  return (
    <Form
      prefetch={false}
      key={hrefs.board(address)}
      action={hrefs.board()}
      aria-label="Filters"
      className="flex min-w-0 flex-wrap gap-2 print:hidden"
    >
      <HiddenFields values={{ view, why }} />
      <SearchInput name="q" label="Search tasks" defaultValue={q} maxLength={200} className="max-sm:w-full sm:w-40" />
      {scopes.length > 0 && (
        <Choice name="scope" label="Scope" value={board.scope ?? undefined} among={scopes} any={NO_SCOPE} />
      )}
      <Choice name="repo" label="Repository" value={repo} among={repos} />
      <Choice name="holder" label="Holder" value={holder} among={holders} />
      {(view === 'table' || status) && (
        <Select name="status" aria-label="Status" defaultValue={status} className={CHOICE}>
          <option value="">Any status</option>
          <Options of={Object.entries(STATUS_WORDS)} />
        </Select>
      )}
      <FilterButtons
        clear={isFiltered(address) || (address.scope && board.scope) ? hrefs.board({ view, why }) : null}
      />
    </Form>
  );
}

const CHOICE = 'max-sm:flex-1 max-sm:basis-2/5 sm:max-w-36';

interface ChoiceProps {
  name: string;
  label: string;
  value: string | undefined;
  among: string[];
  /** The value that filters nothing out. */
  any?: string;
}

function Choice({ name, label, value, among, any = '' }: ChoiceProps): ReactNode {
  return (
    <Select name={name} aria-label={label} defaultValue={value} className={CHOICE}>
      <option value={any}>Any {label.toLowerCase()}</option>
      <Options of={unique([...among, ...(value ? [value] : [])])} />
    </Select>
  );
}
