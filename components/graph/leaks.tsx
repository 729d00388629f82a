import type { ReactNode } from 'react';
import { Notice } from '@/components/ui/notice';
import type { Exploration } from '@/lib/operations/graph/explore';
import { listOf, plural } from '@/lib/system/words';
import { EdgeLine, type SourcedEdge } from './why';

const EDGES_IN_SIGHT = 4;

export function Leaks({ answer: { overlay, changed, partial } }: { answer: Exploration }): ReactNode {
  if (!overlay) return null;
  const { scope, outside, leaks } = overlay;
  const subject = changed.length > 0 ? 'This change' : 'A change inside it';
  if (outside.length === 0 && partial) {
    return (
      <Notice tone="warn" title={`The scope ${scope} may leak`}>
        {subject} follows an edge to an unknown name.
      </Notice>
    );
  }
  if (outside.length === 0)
    return <Notice title={`The scope ${scope} does not leak`}>{subject} reaches nothing outside it.</Notice>;
  const lines = (edges: SourcedEdge[]): ReactNode => (
    <ul>
      {edges.map((edge) => (
        <li key={JSON.stringify(edge)}>
          <EdgeLine edge={edge} />
        </li>
      ))}
    </ul>
  );
  const rest = leaks.slice(EDGES_IN_SIGHT);
  return (
    <Notice tone="warn" title={`The scope ${scope} leaks into ${plural(outside.length, 'repository', 'repositories')}`}>
      <p className="mb-1">
        {subject} {changed.length > 0 ? 'involves' : 'can reach'} {listOf(outside)}, outside the scope
        {leaks.length > 0 ? '. It gets out here:' : '.'}
      </p>
      {lines(leaks.slice(0, EDGES_IN_SIGHT))}
      {rest.length > 0 && (
        <details>
          <summary className="w-fit font-medium">{plural(rest.length, 'more edge')}</summary>
          {lines(rest)}
        </details>
      )}
    </Notice>
  );
}
