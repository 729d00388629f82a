import type { EdgeRequest } from '@/lib/engine/graph/edge-rules';
import { hrefs, oneValue, type SearchParams } from '@/lib/text/hrefs';

/** How the page's repository stands to another, as the end of a sentence about it. */
export const RELATIONS = { impacts: 'impacts', impacted_by: 'is impacted by', coupled: 'is coupled to' } as const;
export type Relation = keyof typeof RELATIONS;

/** The edit that a repository's address proposes. */
export interface Proposal {
  edge: EdgeRequest['action'];
  relation: Relation;
  other: string;
  replace?: boolean;
}

export function proposalIn(query: SearchParams): Proposal | null {
  const [edge, other] = [oneValue(query.edge), oneValue(query.other)?.trim()];
  const relation = (Object.keys(RELATIONS) as Relation[]).find((name) => name === oneValue(query.relation));
  if ((edge !== 'add' && edge !== 'remove') || !relation || !other) return null;
  return { edge, relation, other, replace: oneValue(query.replace) === 'true' };
}

export const proposalHref = (repo: string, proposal: Proposal): string =>
  hrefs.repo(repo, { ...proposal, replace: proposal.replace ? 'true' : null }, 'edges');

export function requestOf(repo: string, { edge, relation, other, replace = false }: Proposal): EdgeRequest {
  const [from, to] = relation === 'impacted_by' ? [other, repo] : [repo, other];
  return { action: edge, from, to, couple: relation === 'coupled', replace };
}
