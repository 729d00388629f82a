import { expect, test } from 'vitest';
import { Vacancies } from './vacancies';

test('finds each open group that edits none of the repositories, earliest first', () => {
  const vacancies = new Vacancies();
  const groups = Array.from({ length: 130 }, (_, group) => group);
  for (const group of groups) vacancies.join(group, [`mod3-${group % 3}`, `mod7-${group % 7}`]);
  for (const group of groups) if (group % 5 === 0) vacancies.close(group);
  const offered = [];
  expect(vacancies.find(['mod3-0', 'mod7-1', 'other'], (group) => !offered.push(group))).toBeUndefined();
  expect(offered).toEqual(groups.filter((group) => group % 3 !== 0 && group % 7 !== 1 && group % 5 !== 0));
  expect(vacancies.find([], (group) => group > 30)).toBe(31);
});
