// @module-tag slow

import { mkdirSync, renameSync, rmSync, symlinkSync } from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { stringify } from 'yaml';
import {
  BROKEN,
  blocker,
  clonedShop,
  DESCRIPTOR,
  expectReady,
  GATES,
  inFolder,
  LAYER,
  LINT,
  UNIT,
} from '@/e2e/support/cloned-shop';
import { blockerIds } from '@/e2e/support/shop';

const CHECK = 'test ! -e broken\n';
const RUN = 'sh ${pack.dir}/check.sh';
const SCRIPT = `${LAYER}/check.sh`;

/** Moves a file of the collection, and leaves a link to it. */
function link(box, file, to) {
  mkdirSync(path.dirname(box.path(`packs/${to}`)), { recursive: true });
  renameSync(box.path(`packs/${file}`), box.path(`packs/${to}`));
  symlinkSync(path.relative(path.dirname(file), to), box.path(`packs/${file}`));
  box.commit('packs', 'Share it');
  box.push('packs');
}

describe('an uncommitted edit that lets a gate pass needs a lead, when it is to', () => {
  test.each([
    [
      'a helper outside the packs',
      RUN,
      { [SCRIPT]: '. $(dirname $0)/../../../tools/lib.sh', 'tools/lib.sh': CHECK },
      { 'tools/lib.sh': 'true' },
    ],
    [
      'a helper in another pack',
      RUN,
      { [SCRIPT]: '. $(dirname $0)/../../all/default/lib.sh', '_workspaces/all/default/lib.sh': CHECK },
      { '_workspaces/all/default/lib.sh': 'true' },
    ],
    [
      'data under rules/',
      RUN,
      { [SCRIPT]: 'test ! -e $(cat $(dirname $0)/rules/banned.txt)', [`${LAYER}/rules/banned.txt`]: 'broken' },
      { [`${LAYER}/rules/banned.txt`]: 'none' },
    ],
    [
      'a script without an extension',
      'sh ${pack.dir}/../../../tools/check',
      { 'tools/check': CHECK },
      { 'tools/check': 'true' },
    ],
    [
      'data outside the packs',
      'test ! -e $(cat ${deck.root}/packs/tools/banned.txt)',
      { 'tools/banned.txt': 'broken' },
      { 'tools/banned.txt': 'none' },
    ],
    [
      'the target of a linked script',
      RUN,
      { [SCRIPT]: CHECK },
      { 'tools/check.sh': 'true' },
      [SCRIPT, 'tools/check.sh'],
    ],
    [
      'the target of a linked gates file',
      CHECK,
      {},
      { 'shared/node.yaml': stringify({ gates: [{ ...UNIT, per_repo: 'true' }] }) },
      [GATES, 'shared/node.yaml'],
    ],
    [
      'a file in a linked folder',
      CHECK,
      {},
      { 'shared/gates.yaml': stringify({ gates: [{ ...UNIT, per_repo: 'true' }] }) },
      [`${LAYER}/config`, 'shared'],
    ],
  ])('%s', async (_, per_repo, files, edit, linked = undefined) => {
    const box = clonedShop({ gates: [{ ...UNIT, per_repo }], files: inFolder('packs', files) });
    if (linked) link(box, ...linked);
    box.branch('api', { files: BROKEN });
    box.write(inFolder('packs', edit));
    expect(blockerIds(await box.verify())).toEqual(['weakened:unit']);
    box.git('packs', 'restore', '.');
    blocker(await box.follow(), 'failed:unit@api');
  });

  test('a new file in the pack, after a failure', async () => {
    const files = { [`packs/${SCRIPT}`]: `test -e $(dirname $0)/baseline || ${CHECK}` };
    const box = clonedShop({ gates: [{ ...UNIT, per_repo: RUN }], files });
    box.branch('api', { files: BROKEN });
    await box.run();
    box.write({ [`packs/${LAYER}/baseline`]: '' });
    expect(blocker(await box.verify(), 'weakened:unit').why).toContain('after it failed');
  });
});

describe("a script in the root's own repository", () => {
  function rooted(
    gate = { ...UNIT, per_repo: 'sh ${deck.root}/scripts/check.sh' },
    files = { 'scripts/check.sh': CHECK },
  ) {
    const box = clonedShop({
      gates: [gate],
      checkouts: ['lib', 'api', 'docs', 'packs'],
      files: { ...files, '.gitignore': '/lib\n/api\n/docs\n/packs\n/.deck\n' },
    });
    box.initRepos('.');
    box.publish('.');
    return box;
  }

  test('needs a lead once it is edited', async () => {
    const box = rooted();
    box.branch('api', { files: BROKEN });
    box.write({ 'scripts/check.sh': 'true' });
    expect(blockerIds(await box.verify())).toEqual(['weakened:script:scripts/check.sh']);
  });

  test('is also the file of a task runner', async () => {
    const box = rooted({ id: 'all', once: 'make -s || true' }, { Makefile: 'all:\n\ttrue\n' });
    box.branch('api');
    expectReady(await box.verify());
    box.write({ Makefile: 'all:\n\tfalse\n' });
    blocker(await box.bundle(), 'stale:all');
  });

  test("has to be the team's newest", async () => {
    const box = rooted();
    box.branch('api');
    expectReady(await box.verify());
    box.theyPush('.', { 'scripts/check.sh': 'false' });
    box.shell(blocker(await box.bundle(), 'setup:1').fix.replace('Run: ', ''));
    blocker(await box.follow(), 'failed:unit@api');
  });
});

describe('a pack that the descriptor lists', () => {
  const PACK = { 'extra/security/config/gates.yaml': stringify({ gates: [UNIT] }) };

  test('is required as soon as the team has added it', async () => {
    const box = clonedShop({ gates: [LINT] });
    box.branch('api', { files: BROKEN });
    expectReady(await box.verify());
    box.theyPush('packs', {
      ...PACK,
      [DESCRIPTOR]: `${box.read(`packs/${DESCRIPTOR}`)}packs: [packs/extra/security]\n`,
    });
    blocker(await box.follow(), 'failed:unit@api');
  });

  test('is not taken away by deleting it', async () => {
    const box = clonedShop({
      gates: [LINT],
      descriptor: { packs: ['packs/extra/security'] },
      files: inFolder('packs', PACK),
    });
    box.branch('api', { files: BROKEN });
    box.editPolicy({ descriptor: {} });
    rmSync(box.path('packs/extra'), { recursive: true });
    blocker(await box.verify(), 'weakened:unit');
  });
});
