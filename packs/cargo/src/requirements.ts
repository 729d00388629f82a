import Range from 'semver/classes/range';
import { seriesOf } from '@/packs/support/script';

/** `cargo metadata` spells out each operator, so only its commas differ from what the library reads. */
export const rangeOf = (req: string): Range => new Range(req.replaceAll(',', ' '));

/** The newest series that a requirement allows. Null where it has no upper bound. */
export function newestAllowed(req: string): number[] | null {
  const bound = rangeOf(req).set[0]?.find(({ operator, value }) => value && !operator.startsWith('>'));
  if (!bound) return null;
  const parts = [bound.semver.major, bound.semver.minor, bound.semver.patch];
  if (bound.operator !== '<') return seriesOf(parts.join('.'));
  const last = parts.findLastIndex((part) => part > 0);
  const below = parts.map((part, at) => (at < last ? part : at === last ? part - 1 : Number.MAX_SAFE_INTEGER));
  return seriesOf(below.join('.'));
}
