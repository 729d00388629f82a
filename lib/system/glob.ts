/**
 * Matches paths in the fnmatch style: `*` also crosses `/`, and braces are literal.
 * A leading `**\/` may match nothing, and a pattern that names a folder matches all that is in it.
 */
export function globMatcher(patterns: readonly string[]): (path: string) => boolean {
  if (patterns.length === 0) return () => false;
  const expression = new RegExp(`^(?:${patterns.map(toExpression).join('|')})(?:/|$)`, 's');
  return (path) => expression.test(path);
}

function toExpression(pattern: string): string {
  return pattern.replace(/^\.?\/|\/$/g, '').replace(/(?<=^|\/)\*\*\/|\*+|\[!?[\w.-]+\]|[^\w/]/g, (token) => {
    if (token === '**/') return '(?:.*/)?';
    if (token.startsWith('*')) return '.*';
    if (token.length > 1) return characterClass(token);
    return token === '?' ? '.' : `\\${token}`;
  });
}

function characterClass(token: string): string {
  // A range such as z-a matches nothing in fnmatch, and is an error in a RegExp.
  return token
    .replace('[!', '[^')
    .replace(/(.)-([^\]])/g, (range, low: string, high: string) => (low > high ? '' : range));
}
