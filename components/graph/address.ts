import { allValues, hrefs, oneValue, type SearchParams } from '@/lib/text/hrefs';

/** All that is chosen on the graph page, as its URL holds it. */
export type GraphAddress = { repo: string[]; scope?: string; q?: string };

export function readAddress(params: SearchParams): GraphAddress {
  return {
    repo: [...new Set(allValues(params.repo))],
    scope: oneValue(params.scope),
    q: oneValue(params.q)?.trim() || undefined,
  };
}

/** Choosing ends a search, since the search was the way to the choice. */
export const hrefChoosing = ({ scope }: GraphAddress, repo: string[]): string => hrefs.graph({ repo, scope });

export function hrefToggling(address: GraphAddress, name: string): string {
  const { repo } = address;
  return hrefChoosing(address, repo.includes(name) ? repo.filter((other) => other !== name) : [...repo, name]);
}
