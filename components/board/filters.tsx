import Form from 'next/form';
import type { ReactNode } from 'react';
import { Button, ButtonLink } from '@/components/ui/button';
import { HiddenFields, SearchInput, Select } from '@/components/ui/fields';
import { NO_SCOPE } from '@/lib/engine/workspace/selection';
import type { BoardView } from '@/lib/operations/board/view';
import { unique } from '@/lib/system/words';
import { hrefs } from '@/lib/text/hrefs';
import { type BoardAddress, isFiltered, STATUS_WORDS } from './address';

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
          {Object.entries(STATUS_WORDS).map(([value, word]) => (
            <option key={value} value={value}>
              {word}
            </option>
          ))}
        </Select>
      )}
      <Button type="submit">Filter</Button>
      {(isFiltered(address) || (address.scope && board.scope)) && (
        <ButtonLink href={hrefs.board({ view, why })} variant="ghost">
          Clear
        </ButtonLink>
      )}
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
      {unique([...among, ...(value ? [value] : [])]).map((choice) => (
        <option key={choice} value={choice}>
          {choice}
        </option>
      ))}
    </Select>
  );
}
