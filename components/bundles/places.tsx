import { FolderCheck, FolderPen, Link2 } from 'lucide-react';
import type { ReactNode } from 'react';
import { PackageLinks } from '@/components/runs/links';
import { More, Rows, Section } from '@/components/ui/section';
import { describeTools, type Place, placesOf } from '@/lib/engine/bundles/places';
import type { Bundle } from '@/lib/engine/bundles/schema';
import { plural } from '@/lib/system/words';

const PLACES_IN_SIGHT = 6;
const LINKS_IN_SIGHT = 3;

/** Such as "2 of 5 results". */
export function countClean(places: readonly Place[]): string {
  const count = (some: readonly Place[]): number => some.flatMap(({ checks }) => checks).length;
  return `${count(places.filter(({ isClean }) => isClean))} of ${plural(count(places), 'result')}`;
}

export function Places({ verification }: Pick<Bundle, 'verification'>): ReactNode {
  const places = placesOf(verification);
  if (places.length === 0) return null;
  const tools = describeTools(places);
  const rows = places.map((place) => <PlaceRow key={place.title} {...place} />);
  // The last row may stand for "the other results", so the middle is what folds.
  const folded = rows.length > PLACES_IN_SIGHT ? rows.splice(3, rows.length - 4) : [];
  const description = [
    places.some(({ isClean }) => isClean) && 'A clean checkout holds only what will merge.',
    places.some(({ links }) => links.length > 0) && 'A link puts a package from there in place of the published one.',
    places.some(({ isClean }) => !isClean) && 'A working copy also has its ignored files, which can help a check.',
  ];
  return (
    <Section id="places" title="Where the results came from" description={description.filter(Boolean).join(' ')}>
      <Rows>
        {rows.slice(0, -1)}
        {folded.length > 0 && (
          <li className="px-3.5 py-2">
            <More label={`${folded.length} more`}>
              <ul className="-mx-3.5 divide-y">{folded}</ul>
            </More>
          </li>
        )}
        {rows.at(-1)}
        {tools && <li className="wrap-anywhere px-3.5 py-2 text-faint text-xs">{tools}</li>}
      </Rows>
    </Section>
  );
}

function PlaceRow({ title, which, notes, isClean, links }: Place): ReactNode {
  const Icon = links.length > 0 ? Link2 : isClean ? FolderCheck : FolderPen;
  const list = <PackageLinks links={links} />;
  return (
    <li className="wrap-anywhere grid gap-x-4 gap-y-1 px-3.5 py-2.5 sm:grid-cols-[15rem_1fr] lg:grid-cols-[20rem_1fr]">
      <p className="flex min-w-0 gap-2 font-medium">
        <Icon size={14} aria-hidden className="mt-0.75 shrink-0 text-faint" />
        {title}
      </p>
      <div className="flex min-w-0 flex-col gap-0.5 max-sm:pl-5.5">
        <p>{which}</p>
        {notes.map((note) => (
          <p key={note} className="text-xs leading-5">
            {note}.
          </p>
        ))}
        {links.length > 0 && (
          <div className="text-xs leading-5">
            {links.length > LINKS_IN_SIGHT ? <More label={plural(links.length, 'link')}>{list}</More> : list}
          </div>
        )}
      </div>
    </li>
  );
}
