import { expect, test } from 'vitest';
import { OpenGroups } from './groups';

test('finds each open group that edits none of the repositories, earliest first', () => {
  const openGroups = new OpenGroups();
  const groups = Array.from({ length: 130 }, (_, group) => group);
  for (const group of groups) openGroups.join(group, [`mod3-${group % 3}`, `mod7-${group % 7}`]);
  for (const group of groups) if (group % 5 === 0) openGroups.close(group);
  const offered = [];
  expect(openGroups.find(['mod3-0', 'mod7-1', 'other'], (group) => !offered.push(group))).toBeUndefined();
  expect(offered).toEqual(groups.filter((group) => group % 3 !== 0 && group % 7 !== 1 && group % 5 !== 0));
  expect(openGroups.find([], (group) => group > 30)).toBe(31);
});
