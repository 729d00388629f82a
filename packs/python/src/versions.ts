// Version ranges, as far as their release numbers go.
import { seriesOf } from '@/packs/support/script';

interface Clause {
  operator: string;
  version: string;
  parts: number[];
}

const FIRST_YEAR = 1000;

const partsOf = (version: string): number[] => (/\d+(?:\.\d+)*/.exec(version)?.[0] ?? '0').split('.').map(Number);

function clausesOf(range: string): Clause[] {
  return [...range.matchAll(/(===?|~=|!=|<=?|>=?)\s*v?(\d[^\s,]*)/g)].map(([, operator = '', version = '']) => ({
    ...{ operator, version, parts: partsOf(version) },
  }));
}

function compare(a: readonly number[], b: readonly number[]): number {
  const gaps = Array.from({ length: Math.max(a.length, b.length) }, (_, at) => (a[at] ?? 0) - (b[at] ?? 0));
  return gaps.find(Boolean) ?? 0;
}

/** A year or an epoch says nothing about what is compatible. */
export function seriesOfVersion(version: string | null): number[] | null {
  const series = version?.includes('!') ? null : seriesOf(version);
  return (series?.[0] ?? 0) < FIRST_YEAR ? series : null;
}

/** The newest series that a range allows. Null where it has no upper bound. */
export function newestOf(range: string): number[] | null {
  const limits = clausesOf(range).flatMap(({ operator, version, parts }) => {
    if (version.includes('!') || operator === '!=' || operator.startsWith('>')) return [];
    if (operator === '~=') return [parts.slice(0, -1)];
    if (operator !== '<') return [parts];
    const last = parts.findLastIndex(Boolean);
    return last < 0 ? [] : [[...parts.slice(0, last), (parts[last] ?? 0) - 1]];
  });
  // "<1" gives [0], which covers every 0.x, so of two limits that start alike the longer is the narrower.
  const [lowest] = limits.sort((a, b) => compare(a.slice(0, b.length), b.slice(0, a.length)) || b.length - a.length);
  if (!lowest) return null;
  return lowest.some(Boolean) ? seriesOfVersion(lowest.join('.')) : lowest;
}

/** A version that all the ranges allow: the given one if it can be, else one that they name. */
export function versionWithin(ranges: readonly string[], preferred: string): string | undefined {
  const clauses = ranges.flatMap(clausesOf);
  const named = clauses.map(({ version }) => version.replace(/\.\*$/, ''));
  return [preferred, ...named].find((version) => clauses.every((clause) => allows(clause, version)));
}

function allows({ operator, version, parts }: Clause, candidate: string): boolean {
  const given = partsOf(candidate);
  // 2.0.dev1 comes before 2.0.
  const isEarly = (text: string): number => Number(/^[\d.]+[-_]?(?:a|b|rc|dev)/.test(text));
  const order = compare(given, parts) || isEarly(version) - isEarly(candidate);
  const startsWith = (start: number[]): boolean => compare(given.slice(0, start.length), start) === 0;
  const isSame = version.endsWith('*') ? startsWith(parts) : order === 0;
  if (operator === '~=') return order >= 0 && startsWith(parts.slice(0, -1));
  if (operator.startsWith('<')) return operator === '<=' ? order <= 0 : compare(given, parts) < 0;
  if (operator.startsWith('>')) return operator === '>=' ? order >= 0 : order > 0;
  return isSame === (operator !== '!=');
}

/** Poetry's way to write a range, in that of the standard, which has no alternatives. */
export function fromPoetry(range: string): string {
  if (range.includes('|')) return '';
  const clauses = [...range.matchAll(/([\^~<>=!]*)\s*v?(\d[^\s,]*)/g)].map(([, operator, version = '']) => {
    if (operator !== '^' && operator !== '~') return `${!operator || operator === '=' ? '==' : operator}${version}`;
    const parts = partsOf(version);
    const first = parts.some(Boolean) ? parts.findIndex(Boolean) : parts.length - 1;
    const at = operator === '^' ? first : Math.min(1, parts.length - 1);
    return `>=${version},<${[...parts.slice(0, at), (parts[at] ?? 0) + 1].join('.')}`;
  });
  return clauses.join(',');
}
