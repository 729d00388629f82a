import semver from 'semver';
import { isOlder } from '@/lib/engine/ecosystems/series';
import { seriesOf } from '@/packs/support/script';

/** What a line of a manifest's dependencies asks for. `name` is the package's own, also behind an alias. */
export type Specifier =
  | { kind: 'range' | 'alias' | 'workspace'; name: string; range: string }
  | { kind: 'folder'; name: string; path: string }
  /** Nothing tells the version of a git address, nor of the others: a tarball or a tag. */
  | { kind: 'git' | 'other'; name: string };

const ALIAS = /^((?:@[^/@]+\/)?[^/@]+)(?:@(.*))?$/;
const GIT =
  /^(?:git[:+@]|(?:ssh|github|gitlab|bitbucket|gist):|(?:https?:.*\.git|(?:https:\/\/(?:github\.com|gitlab\.com|bitbucket\.org)\/)?[\w.-]+\/[\w.-]+)(?:#|$))/;
const isRange = (text: string): boolean => semver.validRange(text, { loose: true }) !== null;

export function parseSpecifier(key: string, spec: string): Specifier {
  const [, protocol = '', rest = ''] = /^(?:([a-z+]+):)?(.*)$/s.exec(spec.trim()) ?? [];
  const isPath = /^(?:\.\.?(?:\/|$)|~?\/)/.test(rest);
  if (['file', 'link', 'portal'].includes(protocol) || (isPath && ['', 'workspace'].includes(protocol)))
    return /\.(?:tgz|tar(?:\.gz)?)$/.test(rest)
      ? { kind: 'other', name: key }
      : { kind: 'folder', name: key, path: rest };
  if (GIT.test(spec.trim())) return { kind: 'git', name: key };
  const [, alias, range] = isRange(rest) ? [] : (ALIAS.exec(rest) ?? []);
  if (protocol === 'workspace') return { kind: 'workspace', name: alias && range ? alias : key, range: range ?? rest };
  if (protocol === 'npm' && alias) return { kind: 'alias', name: alias, range: range ?? '*' };
  // Yarn's patch of a package, as in "patch:left-pad@npm%3A1.3.0#./fix.patch".
  const patched = protocol === 'patch' ? ALIAS.exec(rest.replace(/#.*/, '').replaceAll('%3A', ':')) : null;
  if (patched?.[1]) return parseSpecifier(patched[1], patched[2] ?? '*');
  return ['', 'npm'].includes(protocol) && isRange(rest)
    ? { kind: 'range', name: key, range: rest }
    : { kind: 'other', name: key };
}

/** For the package managers, "*" takes a prerelease too. */
export const satisfies = (version: string | undefined, range: string): boolean =>
  ['', '*'].includes(range) || semver.satisfies(version ?? '', range, { loose: true });

/** The newest series that it allows. Null where it has no upper bound, or names no versions. */
export function newestOf(specifier: Specifier): number[] | null {
  if (!('range' in specifier) || !isRange(specifier.range)) return null;
  const tops = new semver.Range(specifier.range, { loose: true }).set.map((comparators) => {
    const bounds = comparators.filter(({ operator, value }) => value && !operator.startsWith('>'));
    return bounds.map(seriesAtBound).reduce((a, b) => (a && !isOlder(b, a) ? a : b), null);
  });
  return tops.includes(null) ? null : tops.reduce((a, b) => (isOlder(a, b) ? b : a));
}

function seriesAtBound({ operator, semver: bound }: semver.Comparator): number[] | null {
  const series = seriesOf(bound.version);
  if (!series || operator !== '<') return series;
  const opensSeries = [bound.major, bound.minor, bound.patch].slice(series.length).every((part) => part === 0);
  return opensSeries ? series.map((part) => Math.max(part - 1, 0)) : series;
}
