import Form from 'next/form';
import type { ReactNode } from 'react';
import { Button, ButtonLink } from '@/components/ui/button';
import { HiddenFields, Input, Select } from '@/components/ui/fields';
import { unique } from '@/lib/system/words';
import { hrefs } from '@/lib/text/hrefs';

export type Filter = Record<'person' | 'task' | 'kind', string | undefined>;

interface FiltersProps {
  view?: 'shortcuts';
  filter: Filter;
  people: string[];
  kinds: { kind: string; label: string }[];
}

export const isFiltered = (filter: Filter): boolean => Object.values(filter).some(Boolean);

export function Filters({ view, filter, people, kinds }: FiltersProps): ReactNode {
  // What the address asks for stays chosen, even when nothing matches it.
  const labels = new Map(kinds.map(({ kind, label }) => [kind, label]));
  const options = (known: Iterable<string>, chosen: string | undefined): string[] =>
    unique([...known, ...(chosen ? [chosen] : [])]);
  return (
    <Form
      prefetch={false}
      key={hrefs.activity(filter)}
      action={hrefs.activity()}
      className="grid grid-cols-2 gap-2 sm:flex print:hidden"
    >
      <HiddenFields values={{ view }} />
      <Select name="person" aria-label="Person" defaultValue={filter.person ?? ''} className="sm:w-40">
        <option value="">Anyone</option>
        {options(people, filter.person).map((name) => (
          <option key={name}>{name}</option>
        ))}
      </Select>
      <Select name="kind" aria-label="Kind" defaultValue={filter.kind ?? ''} className="sm:w-40">
        <option value="">Any kind</option>
        {options(labels.keys(), filter.kind).map((kind) => (
          <option key={kind} value={kind}>
            {labels.get(kind) ?? kind}
          </option>
        ))}
      </Select>
      <Input name="task" aria-label="Task" placeholder="Task" defaultValue={filter.task} className="sm:w-40" />
      <div className="flex gap-2">
        <Button type="submit">Filter</Button>
        {isFiltered(filter) && (
          <ButtonLink href={hrefs.activity({ view })} variant="ghost">
            Clear
          </ButtonLink>
        )}
      </div>
    </Form>
  );
}
