import type { SeriesId } from './sample';

export const amount = (value: number, unit: string): string => `${value}${unit === '%' ? '' : ' '}${unit}`.trim();

/** A difference of percentages is in points: 90% to 81% is not "9% less". */
export function difference(delta: number, unit: string): string {
  const label = unit !== '%' ? unit : Math.abs(delta) === 1 ? 'point' : 'points';
  return amount(Math.abs(delta), label);
}

export const seriesName = ({ key, repo }: SeriesId): string => (repo === null ? key : `${key} in ${repo}`);

/** Whether a search finds a series, by its key, its title or its repository. */
export const isFoundBy = (search: string, { key, title, repo }: SeriesId & { title: string }): boolean =>
  `${key} ${title} ${repo ?? ''}`.toLowerCase().includes(search.trim().toLowerCase());
