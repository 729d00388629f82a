/** Null where a partial clone lacks the content to count them in. */
export interface LineCounts {
  added: number | null;
  removed: number | null;
}

export const UNCOUNTED: LineCounts = { added: null, removed: null };

export function sumOfLines(parts: readonly LineCounts[]): LineCounts {
  const sum = (key: keyof LineCounts): number => parts.reduce((total, part) => total + (part[key] ?? 0), 0);
  return parts.some(({ added }) => added === null) ? UNCOUNTED : { added: sum('added'), removed: sum('removed') };
}

export const describeLines = ({ added, removed }: LineCounts): string =>
  added === null ? 'lines not counted' : `+${added} −${removed}`;
