import { Plus, X } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link, TextLink } from '@/components/ui/link';
import type { Exploration } from '@/lib/operations/graph/explore';
import { listOf, plural } from '@/lib/system/words';
import { hrefs } from '@/lib/text/hrefs';
import { choosing, type GraphAddress, toggling } from './address';

const MATCHES_OFFERED = 8;
const BAR = 'flex min-h-11 flex-wrap items-center gap-x-2 gap-y-1.5 border-b px-3.5 py-2';
const CHIP = 'flex min-h-6.5 min-w-0 items-center rounded-md border font-mono text-xs';

interface Props {
  answer: Exploration;
  address: GraphAddress;
}

/** The question that the drawing answers, in one sentence whose parts can be taken out. */
export function Choice({ answer: { changed, order, coupled, partial }, address }: Props): ReactNode {
  if (changed.length === 0)
    return <p className={`${BAR} text-muted`}>Choose a repository to see what a change to it reaches.</p>;
  const others = order.length - changed.length;
  return (
    <div className={BAR}>
      <span className="text-muted">A change to</span>
      {changed.map((name) => (
        <span key={name} className={`${CHIP} border-accent/30 bg-accent-soft text-accent`}>
          <Link href={hrefs.repo(name)} className="wrap-anywhere pl-2 font-medium hover:underline">
            {name}
          </Link>
          <Link
            href={toggling(address, name)}
            scroll={false}
            aria-label={`Remove ${name} from the change`}
            className="grid size-6 shrink-0 place-items-center rounded hover:bg-accent/10"
          >
            <X size={12} aria-hidden />
          </Link>
        </span>
      ))}
      <span role="status" className="text-muted">
        reaches{' '}
        <strong className="font-medium text-ink">
          {others === 0 ? 'no other repository' : plural(others, 'other repository', 'other repositories')}
        </strong>
        {coupled.length > 0 && ` and is coupled to ${listOf(coupled, 2)}`}.
        {partial && ' It may reach more: an edge leads to an unknown name.'}
      </span>
      <Link href={choosing(address, [])} scroll={false} className="ml-auto text-muted hover:text-ink print:hidden">
        Clear
      </Link>
    </div>
  );
}

export function Matches({ answer: { found, changed }, address }: Props): ReactNode {
  if (!address.q) return null;
  const offered = found.filter((name) => !changed.includes(name)).slice(0, MATCHES_OFFERED);
  return (
    <nav aria-label="Search results" className={BAR}>
      <span role="status" className="wrap-anywhere text-muted">
        {found.length === 0 ? 'No name holds' : `${plural(found.length, 'match', 'matches')} for`} “{address.q}”
      </span>
      {offered.map((name) => (
        <Link
          key={name}
          href={toggling(address, name)}
          scroll={false}
          className={`${CHIP} wrap-anywhere gap-1 border-line-strong pr-2 pl-1.5 hover:border-accent`}
        >
          <Plus size={12} aria-hidden className="text-faint" />
          {name}
        </Link>
      ))}
      {found.length > MATCHES_OFFERED && <span className="text-faint">Type more to narrow them.</span>}
      <TextLink
        quiet
        href={hrefs.graph({ ...address, q: null })}
        scroll={false}
        className="ml-auto font-normal text-muted"
      >
        End the search
      </TextLink>
    </nav>
  );
}

const CENTRES = {
  change: 'nearest the change',
  search: 'around the best matches',
  scope: 'in and around the scope',
  most_connected: 'around the most connected one',
};

export function LeftOut({ answer: { drawing, totals, order } }: Pick<Props, 'answer'>): ReactNode {
  if (!drawing.centre) return null;
  const drawn = new Set(drawing.units.map(({ name }) => name));
  const missed = order.filter((name) => !drawn.has(name)).length;
  const reach =
    missed === 0 ? 'The whole reach is drawn.' : `It leaves out ${missed} of the reach; the table has them all.`;
  return (
    <p className="border-b bg-subtle px-3.5 py-1.5 text-muted text-xs">
      The drawing holds {drawn.size} of {totals.units} repositories, {CENTRES[drawing.centre]}.{' '}
      {order.length > 0 ? reach : 'Search or choose to move it.'}
    </p>
  );
}
