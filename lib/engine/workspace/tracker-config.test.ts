import { expect, test } from 'vitest';
import { parseYaml } from '@/lib/system/yaml-read';
import { parseFile } from '@/lib/system/yaml-schema';
import { TRACKER_SCHEMAS } from './tracker-config';

test.for([
  ['url: htp://ana:s3cret@example.test', 'but is "htp://***@example.test"'],
  ['url: ana:s3cret@example.test/r', 'but is "***@example.test/r"'],
  ['url: ana@example.test', 'but is "ana@example.test"'],
  ['url: https://example.test\nlimit: 0', 'a whole number from 1 to 20000'],
  ['url: https://example.test\ntimeout: 301', 'at most 300'],
])('refuses %j, and quotes no password', ([keys, words]) => {
  const read = () => parseFile(parseYaml('workspace.yaml', `type: gerrit\n${keys}`), TRACKER_SCHEMAS.gerrit, []);
  expect(read).toThrow(words);
});
