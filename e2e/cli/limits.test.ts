// @module-tag slow

import { expect, onTestFinished, test } from 'vitest';
import { sandbox } from '@/e2e/support/fixtures';
import { IS_SOAK } from '@/e2e/support/soak';
import { LIMITS } from '@/lib/system/limits';

const [DESCRIPTOR, MANIFEST] = ['.deck/workspace.yaml', '.repo/manifest.xml'];
const lines = (count, line) => Array.from({ length: count }, (_, n) => `${line(n)}\n`).join('');
const yaml = (make) => ['repos', () => ({ [DESCRIPTOR]: make() })];
const manifest = (make, more = {}) => [
  'import repo',
  () => ({ [MANIFEST]: `<manifest>${make()}</manifest>`, ...more }),
];
const tower = (levels, shape) => `k0: &k0 {}\n${lines(levels, (n) => `k${n + 1}: &k${n + 1} ${shape(`*k${n}`)}`)}`;

/** The caps are far above what a refusal takes: they catch a hang or a swelling, and measure no speed. */
async function capped(box, command, { megabytes = 256, seconds = 40 } = {}) {
  const { child, done } = box.start(command.split(' '), {
    vars: { NODE_OPTIONS: `--max-old-space-size=${megabytes}` },
  });
  const timer = setTimeout(() => child.kill('SIGKILL'), seconds * 1000);
  onTestFinished(() => clearTimeout(timer));
  return done;
}

const QUICK = [
  ['a large file', '16 MiB', ...yaml(() => '#'.repeat(LIMITS.textFileBytes + 1))],
  ['open brackets', '100 levels', ...yaml(() => `x: ${'['.repeat(1e6)}`)],
  ['lists in lists', '100 levels', ...yaml(() => `x:\n${'- '.repeat(20_000)}a`)],
  ['aliases of aliases', '16 MiB', ...yaml(() => tower(12, (alias) => `[${`${alias}, `.repeat(9)}]`))],
  ['many aliases', '10000 aliases', ...yaml(() => `a: &a x\nx: [${'*a,'.repeat(LIMITS.yamlAliases + 1)}]`)],
  [
    'many edges',
    '200000 edges',
    ...yaml(() => `x: &x [${'a,'.repeat(500)}]\nrepos:\n${lines(401, (n) => ` r${n}: { impacts: *x }`)}`),
  ],
  ['tags in tags', '100 levels', ...manifest(() => '<a>'.repeat(1e5) + '</a>'.repeat(1e5))],
];

const includes = Array.from({ length: 30 }, (_, n) => [
  `.repo/manifests/${n}.xml`,
  `<manifest>${n < 29 ? `<include name="${n + 1}.xml"/>`.repeat(2) : ''}</manifest>`,
]);
const SLOWER = [
  ['many values', '3000000 YAML tokens', ...yaml(() => `x: [${'a,'.repeat(4e6)}]`)],
  ['many lines', '3000000 YAML tokens', ...yaml(() => '\n'.repeat(16e6))],
  ['aliases in aliases', '100 levels', ...yaml(() => tower(200, (alias) => `[${alias}]`))],
  ['merges of merges', '16 MiB', ...yaml(() => tower(12, (alias) => `{ <<: [${`${alias}, `.repeat(9)}] }`))],
  ['aliases of a long text', '16 MiB', ...yaml(() => `a: &a ${'x'.repeat(1e6)}\nx: [${'*a,'.repeat(1000)}]`)],
  [
    'many repositories',
    '20000 repositories',
    ...yaml(() => `repos:\n${lines(LIMITS.graphUnits + 1, (n) => ` r${n}:`)}`),
  ],
  [
    'includes of includes',
    '20000 elements',
    ...manifest(() => '<include name="0.xml"/>', Object.fromEntries(includes)),
  ],
];

test.each(IS_SOAK ? [...QUICK, ...SLOWER] : QUICK)(
  '%s: refused by the limit of %s',
  async (_, limit, command, files) => {
    const { code, stderr } = await capped(sandbox({ [DESCRIPTOR]: '', ...files() }), command);
    expect([code, stderr]).toEqual([1, expect.stringMatching(`^deck: \\S+: .*past the limit of ${limit}`)]);
  },
);

const ON_A_CHAIN = [
  ['impact r0 --why r9999', 0, 'r9998'],
  ['order r9999 r0', 0, 'r0\nr9999'],
  ['board plan', 0, 'T-2'],
  ['gate list --repos r0', 0, 'r9999'],
  ['brief --task T-1', 0, 'T-1'],
  ['bundle --task T-1', 1, 'NOT READY'],
  ['doctor', 1, 'r0'],
];

test.each(ON_A_CHAIN.slice(0, IS_SOAK ? undefined : 1))(
  '%s answers on a chain of 10,000',
  async (command, exit, said) => {
    const chain = lines(10_000, (n) => `  r${n}: { path: r${n}, impacts: [${n < 9999 ? `r${n + 1}` : ''}] }`);
    const box = sandbox({
      [DESCRIPTOR]: `packs_root: packs\nbacklog: [{ type: tasks, file: board.yaml }]\nrepos:\n${chain}`,
      'board.yaml': 'tasks: [{ id: T-1, repos: [r0] }, { id: T-2, repos: [r9999] }]',
      'packs/_workspaces/all/default/config/gates.yaml': 'gates: [{ id: unit, per_repo: "true" }]',
    });
    const { code, stdout, stderr } = await capped(box, command, { megabytes: 512, seconds: IS_SOAK ? 600 : 100 });
    expect([code, stdout], stderr).toEqual([exit, expect.stringContaining(said)]);
  },
);
