import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { TRACKER_SCHEMAS } from '@/lib/engine/workspace/tracker-config';
import { packagePath } from '@/lib/system/package';

test('the manual has every key of every tracker', () => {
  const manual = readFileSync(packagePath('docs', 'trackers.md'), 'utf8');
  const keys = Object.values(TRACKER_SCHEMAS).flatMap(({ shape }) => Object.keys(shape));
  expect(keys.filter((key) => !manual.includes(`\`${key}\``))).toEqual([]);
});
