interface Edge {
  from: string;
  to: string;
  couple: boolean;
}

/** One edge as the value of one field. A name may hold any character. */
export const encodeEdge = ({ from, to, couple }: Edge): string =>
  String(new URLSearchParams({ from, to, couple: String(couple) }));

export function decodeEdge(value: string): Edge {
  const { from = '', to = '', couple } = Object.fromEntries(new URLSearchParams(value));
  return { from, to, couple: couple === 'true' };
}
