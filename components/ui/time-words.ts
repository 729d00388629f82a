const MINUTE = 60_000;
const HOUR = 60 * MINUTE;
const DAY = 24 * HOUR;
const UNITS = [
  ['year', 365 * DAY],
  ['month', 30 * DAY],
  ['day', DAY],
  ['hour', HOUR],
  ['minute', MINUTE],
] as const;
const relative = new Intl.RelativeTimeFormat('en');

/** Time that is left is rounded, and counted in days at most: what was made to last 90 days must say so. */
export function relativeTime(at: Date, now: number): string {
  const ahead = at.getTime() - now;
  if (ahead >= MINUTE) {
    const [unit, length] = UNITS.find(([, each]) => each <= DAY && ahead >= 2 * each) ?? ['minute', MINUTE];
    return relative.format(Math.round(ahead / length), unit);
  }
  const unit = UNITS.find(([, length]) => -ahead >= length);
  return unit ? relative.format(Math.trunc(ahead / unit[1]), unit[0]) : 'just now';
}

export const exactTime = (at: Date): string => `${at.toISOString().slice(0, 19).replace('T', ' ')} UTC`;
