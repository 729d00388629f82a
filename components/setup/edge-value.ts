interface Edge {
  from: string;
  to: string;
  couple: boolean;
  replace?: boolean;
}

/** One edge as the value of one field. A name may hold any character. */
export const encodeEdge = ({ from, to, couple, replace }: Edge): string =>
  String(new URLSearchParams({ from, to, couple: String(couple), replace: String(replace) }));

export function decodeEdge(value: string): Edge {
  const { from = '', to = '', couple, replace } = Object.fromEntries(new URLSearchParams(value));
  return { from, to, couple: couple === 'true', replace: replace === 'true' };
}
