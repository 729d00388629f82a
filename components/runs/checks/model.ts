import type { Outcome } from '@/components/ui/outcome';
import type { Source } from '@/lib/system/errors';
import { groupBy } from '@/lib/system/words';

/** A run's gates and a bundle's are drawn alike, from this. */
export interface Column {
  id: string;
  title: string;
  pack: string;
  from_level: string;
  source: Source;
  /** Why it has no squares, when it has none. */
  reason: string | null;
  /** The downstream repositories that it leaves out, where that is known. */
  downstream?: string[];
  squares: Square[];
}

export interface Square {
  /** Null for a gate that runs once. */
  repo: string | null;
  outcome: Outcome;
  reason: string | null;
  /** A word beside the outcome, such as its time. */
  note?: string | undefined;
  href?: string | undefined;
  selected?: boolean;
}

export const keyOf = ({ id, pack }: Column): string => `${id} ${pack}`;

export const groupsOf = <T>(items: readonly T[], key: (item: T) => string): [T, ...T[]][] => [
  ...groupBy(items, key).values(),
];

export function duration(seconds: number): string {
  if (seconds < 0.05) return '<0.1 s';
  if (seconds < 59.5) return `${seconds.toFixed(seconds < 10 ? 1 : 0)} s`;
  const whole = Math.round(seconds);
  const [hours, minutes] = [Math.floor(whole / 3600), Math.floor(whole / 60) % 60];
  return hours > 0 ? `${hours} h ${minutes} min` : `${minutes} min ${whole % 60} s`;
}
