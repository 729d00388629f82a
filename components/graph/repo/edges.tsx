import { ArrowRightFromLine, ArrowRightToLine, Link2, type LucideIcon, X } from 'lucide-react';
import type { ReactNode } from 'react';
import { Badge } from '@/components/ui/badge';
import { ButtonLink } from '@/components/ui/button';
import { TextLink } from '@/components/ui/link';
import { Section } from '@/components/ui/section';
import { SourceRef } from '@/components/ui/source';
import type { OutputOf } from '@/lib/operations/operation';
import type { showRepo } from '@/lib/operations/workspace/repos/show';
import { listOf } from '@/lib/system/words';
import { hrefs } from '@/lib/text/hrefs';
import { proposalHref, RELATIONS, type Relation } from './edge-address';

type Repo = OutputOf<typeof showRepo>;

export function RepoEdges({
  repo,
  editable,
  children,
}: {
  repo: Repo;
  editable: boolean;
  children: ReactNode;
}): ReactNode {
  const removal = (relation: Relation): DirectionProps['removal'] => (editable ? { repo: repo.name, relation } : null);
  return (
    <Section id="edges" title="Edges">
      <div className="grid divide-y rounded-lg border md:grid-cols-3 md:divide-x md:divide-y-0">
        <Direction
          icon={ArrowRightToLine}
          title="Impacted by"
          links={repo.impacted_by}
          removal={removal('impacted_by')}
          all={repo.upstream}
          none="No other change reaches it."
        />
        <Direction
          icon={ArrowRightFromLine}
          title="Impacts"
          links={repo.impacts}
          removal={removal('impacts')}
          all={repo.reach}
          none="No edge leads from it."
        />
        <Direction
          icon={Link2}
          title="Coupled to"
          links={repo.coupled}
          removal={removal('coupled')}
          all={[]}
          none="Nothing has to change together with it."
        />
      </div>
      {children}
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
  /** Null for someone who may not edit. */
  removal: { repo: string; relation: Relation } | null;
}

function Direction({ icon: Icon, title, links, all, none, removal }: DirectionProps): ReactNode {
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
          {links.map(({ name, source, stray }) => (
            <li key={name} className="flex items-center gap-2">
              {stray ? (
                <span className="wrap-anywhere mr-auto">
                  {name} <Badge tone="warn">Leads nowhere</Badge>
                </span>
              ) : (
                <TextLink quiet href={hrefs.repo(name)} className="wrap-anywhere mr-auto">
                  {name}
                </TextLink>
              )}
              <SourceRef source={source} short />
              {removal && (
                <ButtonLink
                  href={proposalHref(removal.repo, { edge: 'remove', relation: removal.relation, other: name })}
                  aria-label={`Remove: ${removal.repo} ${RELATIONS[removal.relation]} ${name}`}
                  title="Remove…"
                  variant="ghost"
                  size="small"
                  className="-my-1 -mr-1 print:hidden"
                >
                  <X size={13} aria-hidden />
                </ButtonLink>
              )}
            </li>
          ))}
        </ul>
      )}
      {further.length > 0 && <p className="text-muted text-xs">Indirectly: {listOf(further)}</p>}
    </section>
  );
}
