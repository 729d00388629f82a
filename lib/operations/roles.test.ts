import { expect, test } from 'vitest';
import { powerOf } from '@/e2e/roles/powers';
import { OPERATIONS } from './catalog';

/** How a request can reach it. */
const waysInto = ({ runs, api = [], form }) => [
  ...(runs === 'records' ? ['by name'] : []),
  ...[api].flat().map(({ route }) => route),
  ...(form ? ['form'] : []),
];

// `npm run generate` writes the table, so that a change of who may do what shows in a review.
test('who may call each operation is as the table says', async () => {
  const rows = OPERATIONS.map((each) => [each.name.padEnd(26), powerOf(each).padEnd(8), waysInto(each).join(', ')]);
  const lines = rows.map((row) => row.join('').trim()).sort();
  await expect(`${lines.join('\n')}\n`).toMatchFileSnapshot('../../e2e/roles/operations.txt');
});
