import type { ReactNode } from 'react';
import { Button, ButtonLink } from '@/components/ui/button';
import { Diff } from '@/components/ui/diff';
import { ErrorState } from '@/components/ui/error-state';
import { HiddenFields, Input, Select } from '@/components/ui/fields';
import type { previewEdge } from '@/lib/operations/graph/edges/preview';
import type { OutputOf } from '@/lib/operations/operation';
import type { Loaded } from '@/lib/server/page';
import { listOf } from '@/lib/system/words';
import { hrefs } from '@/lib/text/hrefs';
import { type Proposal, proposalHref, RELATIONS, requestOf } from './edge-address';
import { EdgeConfirm } from './edge-confirm';

type Preview = OutputOf<typeof previewEdge>;

export function AddEdgeForm({
  repo,
  others,
  proposal,
}: {
  repo: string;
  others: string[];
  proposal: Proposal | null;
}): ReactNode {
  const typed = proposal?.edge === 'add' ? proposal : null;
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
        {Object.entries(RELATIONS).map(([value, words]) => (
          <option key={value} value={value}>
            {words}
          </option>
        ))}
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

export function EdgePreview({
  repo,
  proposal,
  loaded,
}: {
  repo: string;
  proposal: Proposal;
  loaded: Loaded<Preview>;
}): ReactNode {
  const request = requestOf(repo, proposal);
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
      {refusal && <Refusal repo={repo} proposal={proposal} refusal={refusal} />}
      {plan && (
        <div className="grid items-start gap-4 lg:grid-cols-2">
          <Diff diff={plan.diff} />
          <ReachChanges reach={plan.reach} addsCoupling={couple && action === 'add'} />
        </div>
      )}
      <EdgeConfirm key={proposalHref(repo, proposal)} repo={repo} request={request} effect={plan?.effect} />
    </section>
  );
}

function Refusal({
  repo,
  proposal,
  refusal,
}: {
  repo: string;
  proposal: Proposal;
  refusal: NonNullable<Preview['refusal']>;
}): ReactNode {
  const { offer, cycle } = refusal;
  if (!offer) return <ErrorState error={refusal} />;
  const href = proposalHref(repo, {
    ...proposal,
    relation: offer.couple ? 'coupled' : proposal.relation,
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
