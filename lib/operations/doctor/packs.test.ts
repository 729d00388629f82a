import path from 'node:path';
import { expect, test } from 'vitest';
import { callIn } from '@/e2e/support/fixtures';
import { SHARED_PACK, shop } from '@/e2e/support/shop';
import { reviewPacks, validatePack } from '@/lib/operations/packs/review';
import { doctor } from './check';

const GATES = 'config/gates.yaml';
const gate = (line) => `gates:\n  - id: unit\n    title: Unit\n    ${line}\n    once: "true"\n`;

test.each([
  [GATES, gate('from_level: biuld'), 4, 'is not a rung'],
  [GATES, gate('when:\n      no_such: a'), 5, 'unknown toggle'],
  [GATES, gate('only_repos: [apii]'), 4, 'unknown repository'],
  [GATES, gate('from_levle: build'), 4, 'does not read the key'],
  [GATES, 'gates:\n  - id: unit\n    per_repo: ./absent.sh\n', 3, 'does not exist'],
  [GATES, 'gates:\n  - id: unit\n', 2, 'has no command'],
  [GATES, 'gates:\n  - { id: a, once: "true" }\n  - { id: a, once: "true" }\n', 3, 'stands twice'],
  ['config/gates.yml', gate(''), undefined, 'does not read it'],
  [
    'config/toggles.yaml',
    'toggles:\n  - id: a\n    askable: false\n    group: qualty\n    type: bool\n    default: true\n    title: A\n',
    4,
    'Unknown group',
  ],
  ['config/profiles.yaml', 'profiles:\n  fast:\n    values:\n      gate_level: biuld\n', 4, 'The profile fast'],
  ['config/detect.yaml', 'prerequisites:\n  - no-such-program\n', 2, 'is not on PATH'],
  ['config/mount.yaml', 'marketplace: { name: shop }\n', 1, 'needs a name and a source'],
  ['config/mount.yaml', 'rules:\n  - file: a.md\n    repos: [apii]\n', 3, 'unknown repository'],
  ['config/executors.yaml', 'executors:\n  - name: a\n', 2, 'has no "adapter"'],
  ['config/pricing.yaml', 'models: 3\n', 1, 'should be a map'],
  ['.claude-plugin/plugin.json', '{}', undefined, 'has no name'],
  ['consultations/a.json', '{}', undefined, 'cannot be read'],
  ['rules/a.md', '---\ntitle: A\npaths: *.ts\n---\nA', 3, 'names no anchor'],
  ['rules/a.md', '---\ntitle: A\npath: src/**\n---\nA', 3, 'would load for every file'],
  ['rules/a.md', '---\npaths: [a\n---\nA', 2, 'not valid YAML'],
  ['rules/a.md', '---\nglobs: src/**\n---\nA', 2, 'would load for every file'],
  ['rules/a.md', '---\npaths:\n  - src/**\n\n# A', 2, 'outside the front matter'],
  ['rules/a.md', '\n---\npaths: src/**\n---\nA', 3, 'outside the front matter'],
])('the doctor and the review name the same line of %s: %j', async (file, text, line, message) => {
  const box = shop({
    repos: { api: { path: 'api' } },
    git: false,
    files: { 'api/x': '', [`${SHARED_PACK}/rules/a.md`]: 'A' },
  });
  box.write({ [`${SHARED_PACK}/${file}`]: text });
  const shown = ({ message, next, source }) => ({ message, next, source });
  const problems = (await callIn(box, doctor)).areas
    .flatMap(({ findings }) => findings)
    .filter(({ level }) => level === 'problem');
  const errors = (await callIn(box, reviewPacks)).packs[0].findings.filter(({ level }) => level === 'error');
  expect(errors.map(shown)).toEqual(problems.map(shown));
  expect(errors.map(({ message, source }) => [message, source.file, source.line])).toEqual([
    [expect.stringContaining(message), box.path(path.join(SHARED_PACK, file)), line],
  ]);
});

test('an override is cited only for the keys that it gives, and a folder that no pack owns is named', async () => {
  const box = shop({
    repos: { api: { path: 'api' } },
    git: false,
    files: {
      'api/x': '',
      [`${SHARED_PACK}/${GATES}`]: gate('from_level: biuld'),
      [`packs/_repos/api/${GATES}`]: 'gates: [{ id: unit, overrides: true, timeout: 5 }]',
      [`packs/_repo/api/${GATES}`]: gate(''),
    },
  });
  const { packs, problems } = await callIn(box, reviewPacks);
  expect(packs.map(({ findings }) => findings.map(({ source }) => source.line))).toEqual([[4], []]);
  expect(problems).toMatchObject([{ source: { file: box.path('packs/_repo') } }]);
});

test('validation, which has no workspace, refuses the rule and doubts the rung', async () => {
  const files = {
    [`kit/${GATES}`]: gate('from_level: biuld'),
    'kit/rules/a.md': '---\npaths: [a\n---\n',
    'kit/skills/My_Skill/SKILL.md': '',
  };
  const { errors, warnings } = await callIn(shop({ git: false, files }), validatePack, { dir: 'kit' });
  expect(errors.map(({ source }) => path.basename(source.file))).toEqual(['a.md']);
  expect(warnings.map(({ message }) => message).join()).toMatch(/named "My_Skill".*no description.*"biuld"/);
});
