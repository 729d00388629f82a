import { ArrowRightFromLine, ArrowRightToLine, Link2, type LucideIcon } from 'lucide-react';
import type { ReactNode } from 'react';
import { hrefs } from '@/components/ui/hrefs';
import { TextLink } from '@/components/ui/link';
import { Section } from '@/components/ui/section';
import { SourceRef } from '@/components/ui/source';
import type { OutputOf } from '@/lib/operations/operation';
import type { showRepo } from '@/lib/operations/repos/show';
import { listOf } from '@/lib/system/words';

type Repo = OutputOf<typeof showRepo>;

export function RepoEdges({ repo }: { repo: Repo }): ReactNode {
  return (
    <Section id="edges" title="Edges">
      <div className="grid divide-y rounded-lg border md:grid-cols-3 md:divide-x md:divide-y-0">
        <Direction
          icon={ArrowRightToLine}
          title="Impacted by"
          links={repo.impacted_by}
          all={repo.upstream}
          none="No other change reaches it."
        />
        <Direction
          icon={ArrowRightFromLine}
          title="Impacts"
          links={repo.impacts}
          all={repo.reach}
          none="No edge leads from it to a known repository."
        />
        <Direction
          icon={Link2}
          title="Coupled to"
          links={repo.coupled}
          all={[]}
          none="Nothing has to change together with it."
        />
      </div>
    </Section>
  );
}

interface DirectionProps {
  icon: LucideIcon;
  title: string;
  links: Repo['impacts'];
  /** The direct ones, and those further along. */
  all: string[];
  none: string;
}

function Direction({ icon: Icon, title, links, all, none }: DirectionProps): ReactNode {
  const further = all.filter((name) => !links.some((link) => link.name === name));
  return (
    <section aria-label={title} className="flex min-w-0 flex-col gap-2 px-4 py-3">
      <h3 className="flex items-center gap-1.5 font-medium text-faint text-xs">
        <Icon size={13} aria-hidden /> {title}
      </h3>
      {links.length === 0 ? (
        <p className="text-muted">{none}</p>
      ) : (
        <ul className="-m-1 flex max-h-72 flex-col gap-1.5 overflow-y-auto p-1 print:max-h-none">
          {links.map(({ name, source }) => (
            <li key={name} className="flex items-baseline justify-between gap-3">
              <TextLink quiet href={hrefs.repo(name)} className="wrap-anywhere">
                {name}
              </TextLink>
              <SourceRef source={source} short />
            </li>
          ))}
        </ul>
      )}
      {further.length > 0 && <p className="text-muted text-xs">Indirectly: {listOf(further)}</p>}
    </section>
  );
}
