import { ArrowRight, Link2 } from 'lucide-react';
import type { ReactNode } from 'react';
import { SourceRef } from '@/components/ui/source';
import type { Source } from '@/lib/system/errors';
import { plural } from '@/lib/system/words';

/** A path through a large graph can be as long as the graph. */
const EARLIER_EDGES_SHOWN = 12;

export interface SourcedEdge {
  from: string;
  to: string;
  source: Source;
}

export function EdgeLine({ edge, coupling = false }: { edge: SourcedEdge; coupling?: boolean }): ReactNode {
  const Icon = coupling ? Link2 : ArrowRight;
  return (
    <span className="inline-flex flex-wrap items-center gap-x-1.5 align-top">
      <span className="wrap-anywhere">{edge.from}</span>
      <Icon size={12} role="img" aria-label={coupling ? 'is coupled to' : 'impacts'} className="text-faint" />
      <span className="wrap-anywhere mr-1.5">{edge.to}</span>
      <SourceRef source={edge.source} short />
    </span>
  );
}

/** The edges from a changed unit, each with the line that declares it. A long path shows its last edge and folds the rest. */
export function Why({ edges, coupling }: { edges: SourcedEdge[]; coupling: boolean }): ReactNode {
  const folded = edges.length > 3 ? edges.slice(0, -1) : [];
  const unlisted = folded.length - EARLIER_EDGES_SHOWN;
  const lines = (some: SourcedEdge[]): ReactNode =>
    some.map((edge) => (
      <div key={edge.to}>
        <EdgeLine edge={edge} coupling={coupling} />
      </div>
    ));
  return (
    <div className="text-muted">
      {folded.length > 0 && (
        <details>
          <summary className="w-fit text-faint hover:text-ink">
            {plural(folded.length, 'edge')} from {folded[0]?.from}, then
          </summary>
          {unlisted > 0 && (
            <p>
              {plural(unlisted, 'earlier edge')}: see the row of {folded[unlisted]?.from}.
            </p>
          )}
          {lines(folded.slice(-EARLIER_EDGES_SHOWN))}
        </details>
      )}
      {lines(edges.slice(folded.length))}
    </div>
  );
}
