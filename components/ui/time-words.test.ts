import { expect, test } from 'vitest';
import { relativeTime } from './time-words';

test('a time is told in its largest whole unit', () => {
  const now = Date.parse('2026-03-10T12:00:00Z');
  const told = [20, -20, 60, 3599, 7200, 3 * 86_400, -600].map((ago) => relativeTime(new Date(now - ago * 1000), now));
  expect(told).toEqual([
    'just now',
    'just now',
    '1 minute ago',
    '59 minutes ago',
    '2 hours ago',
    '3 days ago',
    'in 10 minutes',
  ]);
});

test('what was just made to last for so long says so', () => {
  const left = (hours) => relativeTime(new Date(hours * 3_600_000 - 2000), 0);
  expect([24, 36, 7 * 24, 90 * 24, 365 * 24].map(left)).toEqual([
    'in 24 hours',
    'in 36 hours',
    'in 7 days',
    'in 90 days',
    'in 365 days',
  ]);
});
