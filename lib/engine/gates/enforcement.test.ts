import { readFileSync } from 'node:fs';
import { globSync } from 'tinyglobby';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { callIn } from '@/e2e/support/fixtures';
import { gate, SHARED_PACK, shop } from '@/e2e/support/shop';
import { explainToggle } from '@/lib/operations/toggles/explain';
import { listToggles } from '@/lib/operations/toggles/list';
import { setToggle } from '@/lib/operations/toggles/set';
import { renderChosen, renderExplanation, renderToggles } from '@/lib/text/toggles';
import { OBEYED_TOGGLES } from './enforcement';

const read = (file) => readFileSync(file, 'utf8');

test('the toggles that deck obeys are those that its code names, and that the manual lists', () => {
  const core = parse(read('packs/core/config/toggles.core.yaml')).toggles.map(({ id }) => id);
  // These name toggles only to list, show or set them.
  const ignore = ['**/*.test.ts', '**/enforcement.ts', 'lib/operations/demo', 'lib/operations/workspace/status.ts'];
  const code = globSync('lib/{engine,operations,services,server}/**/*.ts', { ignore }).map(read).join('\n');
  const asked = [...code.matchAll(/\b[tT]oggles(?:\(.*\))?\.(?:find|get|has|matches)\('(\w+)'/g)].map(([, id]) => id);
  const named = new Set([...core.filter((id) => code.includes(`'${id}'`)), ...asked]);
  expect([...named].sort()).toEqual(OBEYED_TOGGLES);

  const [, table] = read('docs/toggles.md').match(/\| Toggle \| Effect \|(.*?)\n\n/s);
  const listed = table.split('\n').flatMap((row) => row.split('|')[1]?.match(/\w+/g) ?? []);
  expect(listed.sort()).toEqual(OBEYED_TOGGLES);
});

const workspace = () => {
  const box = shop({
    repos: { api: { path: 'api' }, web: { path: 'web', lint: 'lint --fix=$(deck toggle get lint_autofix)' } },
    gates: [
      gate('when', { when: { unit_tests: 'required' }, only_repos: ['api'] }),
      gate('variable', { per_repo: 'echo ${toggle.build_scope}' }),
      gate('own', { per_repo: '${repo.lint}' }),
      gate('script', { per_repo: 'bash ${pack.dir}/bin/docs.sh' }),
    ],
  });
  box.write({
    [`${SHARED_PACK}/bin/docs.sh`]: '# deck toggle get push_policy\nnode "$(dirname "$0")/ask.mjs"\n',
    [`${SHARED_PACK}/bin/ask.mjs`]: "execFileSync('deck', ['toggle', '--repo', repo, 'get', 'doc_sync']);\n",
  });
  return box;
};
const readByGates = async (box, input = {}) =>
  (await callIn(box, listToggles, input)).toggles
    .filter(({ id, enforced }) => enforced && !OBEYED_TOGGLES.includes(id))
    .map(({ id }) => id);

test('a toggle is enforced where a gate reads it, in any of the ways', async () => {
  const box = workspace();
  expect(await readByGates(box)).toEqual(['unit_tests', 'lint_autofix', 'build_scope', 'doc_sync']);
  expect(await readByGates(box, { repo: 'api' })).toEqual(['unit_tests', 'build_scope', 'doc_sync']);
  expect((await callIn(box, explainToggle, { id: 'doc_sync' })).gates).toMatchObject([{ id: 'script' }]);
});

test('any other is said to be recorded, not enforced', async () => {
  const box = workspace();
  const lines = renderToggles(await callIn(box, listToggles, {}));
  const isMarked = (id) => lines.find((line) => line.includes(` ${id} `)).includes('recorded, not enforced');
  expect(['push_policy', 'doc_sync', 'gate_level'].map(isMarked)).toEqual([true, false, false]);
  const set = await callIn(box, setToggle, { id: 'push_policy', value: 'draft', at: 'workspace' });
  expect(renderChosen(set).at(-1)).toMatch(/^push_policy is recorded, not enforced/);
  const explained = renderExplanation(await callIn(box, explainToggle, { id: 'push_policy' }));
  expect(explained.join('\n')).toMatch(/effect +recorded, not enforced/);
});

test('where the gates cannot be read, it is unknown', async () => {
  const box = workspace();
  box.write({ [`${SHARED_PACK}/config/gates.yaml`]: 'a: [' });
  const { toggles } = await callIn(box, listToggles, {});
  const enforced = Object.fromEntries(toggles.map(({ id, enforced }) => [id, enforced]));
  expect(enforced).toMatchObject({ gate_level: true, push_policy: null });
});
