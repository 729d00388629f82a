import { ArrowRightFromLine, ArrowRightToLine, Link2, Link2Off, type LucideIcon, X } from 'lucide-react';
import type { ReactNode } from 'react';
import { Badge } from '@/components/ui/badge';
import { Button, ButtonLink } from '@/components/ui/button';
import { Diff } from '@/components/ui/diff';
import { ErrorState } from '@/components/ui/error-state';
import { HiddenFields, Input, Options, Select } from '@/components/ui/fields';
import { TextLink } from '@/components/ui/link';
import { Section } from '@/components/ui/section';
import { SourceRef } from '@/components/ui/source';
import type { EdgeRequest } from '@/lib/engine/graph/edges';
import type { previewEdge } from '@/lib/operations/graph/edges';
import type { OutputOf } from '@/lib/operations/operation';
import type { showRepo } from '@/lib/operations/workspace/repo';
import type { Loaded } from '@/lib/server/page';
import { listOf } from '@/lib/system/words';
import { hrefs, oneValue, type SearchParams } from '@/lib/text/hrefs';
import { EdgeConfirm } from './edge-confirm';

type Repo = OutputOf<typeof showRepo>;

interface RepoEdgesProps {
  repo: Repo;
  editable: boolean;
  children: ReactNode;
}

export function RepoEdges({ repo, editable, children }: RepoEdgesProps): ReactNode {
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
      <SetAside repo={repo} />
      {children}
    </Section>
  );
}

function SetAside({ repo }: { repo: Repo }): ReactNode {
  if (repo.not_impacted_by.length === 0) return null;
  return (
    <section aria-label="Not impacted by" className="flex flex-col gap-2 rounded-lg border px-4 py-3">
      <h3 className="flex items-center gap-1.5 font-medium text-faint text-xs">
        <Link2Off size={13} aria-hidden /> Not impacted by
      </h3>
      <ul className="flex flex-col gap-1.5">
        {repo.not_impacted_by.map(({ name, reason, source }) => (
          <li key={name} className="flex items-baseline gap-2">
            <p className="wrap-anywhere mr-auto min-w-0">
              <span className="font-medium">{name}</span>: {reason}
            </p>
            <SourceRef source={source} short />
          </li>
        ))}
      </ul>
      <p className="text-muted text-xs">
        Whatever its manifests say, {repo.name} is not linked to these, and needs no edge from them.
      </p>
    </section>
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

type Preview = OutputOf<typeof previewEdge>;

interface AddEdgeFormProps {
  repo: string;
  others: string[];
  edit: ProposedEdit | null;
}

export function AddEdgeForm({ repo, others, edit }: AddEdgeFormProps): ReactNode {
  const typed = edit?.edge === 'add' ? edit : null;
  return (
    <form
      key={typed && proposalHref(repo, typed)}
      action={hrefs.repo(repo, {}, 'edges')}
      aria-label="Add an edge"
      className="flex flex-wrap items-center gap-2 print:hidden"
    >
      <HiddenFields values={{ edge: 'add' }} />
      <span className="wrap-anywhere text-muted max-sm:w-full">
        Add: <span className="font-medium text-ink">{repo}</span>
      </span>
      <Select name="relation" aria-label="Relation" defaultValue={typed?.relation}>
        <Options of={Object.entries(RELATIONS)} />
      </Select>
      <Input
        name="other"
        list="other-repositories"
        aria-label="Other repository"
        placeholder="Repository"
        autoComplete="off"
        required
        defaultValue={typed?.other}
        className="w-24 flex-1 sm:w-48 sm:flex-none"
      />
      <datalist id="other-repositories">
        {others.map((name) => (
          <option key={name} value={name} />
        ))}
      </datalist>
      <Button type="submit">Preview</Button>
    </form>
  );
}

interface EdgePreviewProps {
  repo: string;
  edit: ProposedEdit;
  loaded: Loaded<Preview>;
}

export function EdgePreview({ repo, edit, loaded }: EdgePreviewProps): ReactNode {
  const request = requestOf(repo, edit);
  const { action, from, to, couple } = request;
  const { plan = null, refusal = null } = loaded.ok ? loaded.value : {};
  return (
    <section
      aria-label="Preview"
      className="flex min-w-0 flex-col gap-3 rounded-lg border border-accent/40 bg-surface p-4 shadow-sm print:hidden"
    >
      <h3 className="wrap-anywhere font-semibold text-base tracking-tight">
        {action === 'add' ? 'Add' : 'Remove'}{' '}
        {couple ? `the coupling of ${from} and ${to}` : `the edge ${from} → ${to}`}
        {plan && plan.replaced.length > 0 && `, in place of ${listOf(plan.replaced)}`}
      </h3>
      {!loaded.ok && <ErrorState error={loaded.error} />}
      {refusal && <Refusal repo={repo} edit={edit} refusal={refusal} />}
      {plan && (
        <div className="grid items-start gap-4 lg:grid-cols-2">
          <Diff diff={plan.diff} />
          <ReachChanges reach={plan.reach} addsCoupling={couple && action === 'add'} />
        </div>
      )}
      <EdgeConfirm key={proposalHref(repo, edit)} repo={repo} request={request} effect={plan?.effect} />
    </section>
  );
}

interface RefusalProps {
  repo: string;
  edit: ProposedEdit;
  refusal: NonNullable<Preview['refusal']>;
}

function Refusal({ repo, edit, refusal }: RefusalProps): ReactNode {
  const { offer, cycle } = refusal;
  if (!offer) return <ErrorState error={refusal} />;
  const href = proposalHref(repo, {
    ...edit,
    relation: offer.couple ? 'coupled' : edit.relation,
    replace: offer.replace,
  });
  const [next, label] = cycle
    ? ['A cycle has no order. If the two must change together, a coupling says so without one.', 'Couple them instead']
    : ['One can take the place of the other.', `Replace the ${offer.couple ? 'edge' : 'coupling'}`];
  return <ErrorState error={{ ...refusal, next }} action={<ButtonLink href={href}>{label}</ButtonLink>} />;
}

function ReachChanges({
  reach,
  addsCoupling,
}: {
  reach: NonNullable<Preview['plan']>['reach'];
  addsCoupling: boolean;
}): ReactNode {
  return (
    <div className="wrap-anywhere flex min-w-0 flex-col gap-1.5">
      <h4 className="font-medium text-faint text-xs">How the reach changes</h4>
      {reach.length === 0 && <p>Every change reaches what it did before.</p>}
      <ul className="flex max-h-64 flex-col gap-1 overflow-y-auto empty:hidden">
        {reach.map(({ repo, gains, loses }) => (
          <li key={repo}>
            A change to <span className="font-medium">{repo}</span>{' '}
            {gains.length > 0 ? 'also reaches' : <span className="font-medium text-warn">no longer reaches</span>}{' '}
            {listOf([...gains, ...loses], 8)}.
          </li>
        ))}
      </ul>
      {addsCoupling && (
        <p className="text-muted">
          A coupling runs no gate. A bundle for either repository names the other as a caveat.
        </p>
      )}
      <p className="text-muted">deck edits the file. Committing it is up to you.</p>
    </div>
  );
}

/** How the page's repository stands to another, as the end of a sentence about it. */
const RELATIONS = { impacts: 'impacts', impacted_by: 'is impacted by', coupled: 'is coupled to' } as const;
type Relation = keyof typeof RELATIONS;

/** The edit that a repository's address proposes. */
interface ProposedEdit {
  edge: EdgeRequest['action'];
  relation: Relation;
  other: string;
  replace?: boolean;
}

export function proposedEditIn(query: SearchParams): ProposedEdit | null {
  const [edge, other] = [oneValue(query.edge), oneValue(query.other)?.trim()];
  const relation = (Object.keys(RELATIONS) as Relation[]).find((name) => name === oneValue(query.relation));
  if ((edge !== 'add' && edge !== 'remove') || !relation || !other) return null;
  return { edge, relation, other, replace: oneValue(query.replace) === 'true' };
}

export const proposalHref = (repo: string, edit: ProposedEdit): string =>
  hrefs.repo(repo, { ...edit, replace: edit.replace ? 'true' : null }, 'edges');

export function requestOf(repo: string, { edge, relation, other, replace = false }: ProposedEdit): EdgeRequest {
  const [from, to] = relation === 'impacted_by' ? [other, repo] : [repo, other];
  return { action: edge, from, to, couple: relation === 'coupled', replace };
}
