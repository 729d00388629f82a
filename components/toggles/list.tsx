import clsx from 'clsx';
import type { ReactNode } from 'react';
import { Link, TextLink } from '@/components/ui/link';
import { Rows, Section } from '@/components/ui/section';
import { plural } from '@/lib/system/words';
import { hrefs } from '@/lib/text/hrefs';
import { Reason } from './reason';
import { Risk } from './risk';
import { type Group, isDecided, type Row } from './rows';
import { Author, layerWords, Value } from './value';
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
      </div>
      <div className="xl:order-last">
        <Risk risk={row.risk} />
      </div>
      <div className="flex flex-col gap-2 max-xl:col-span-2">
        <div className={LINE}>
          <Where
            decided={decided}
            layer={layerWords({ ...row, name: entry?.name ?? null })}
            by={entry && <Author by={entry.by} />}
          >
            <Value value={row.value} look={question ? 'pending' : decided ? 'chosen' : 'plain'} />
          </Where>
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
            <Where
              decided
              layer={
                <Link href={hrefs.toggle(id, viewFrom(view, each.address))} className="hover:underline">
                  {layerWords(each)}
                </Link>
              }
              by={<Author by={each.by} />}
            >
              <Value value={each.value} look="chosen" />
            </Where>
            <Reason value={each.value} reason={each.reason} />
          </div>
        ))}
        {more > 0 && <TextLink href={hrefs.toggle(id, view, 'layers')}>{plural(more, 'more choice')}</TextLink>}
      </div>
    </li>
  );
}

function Where({
  decided,
  layer,
  by,
  children,
}: {
  decided: boolean;
  layer: ReactNode;
  by: ReactNode;
  children: ReactNode;
}): ReactNode {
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
