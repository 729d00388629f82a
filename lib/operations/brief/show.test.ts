import { expect, test } from 'vitest';
import { AGENT_SHOP, agentShop } from '@/e2e/support/agent-shop';
import { BRANCH, clonedShop, UNIT } from '@/e2e/support/cloned-shop';
import { callIn, sandbox } from '@/e2e/support/fixtures';
import { askQuestion } from '@/lib/operations/consultations/new';
import { resolveConsultation } from '@/lib/operations/consultations/reply';
import { setToggle } from '@/lib/operations/toggles/set';
import { renderBrief } from '@/lib/text/brief';
import { showBrief } from './show';

const briefOf = async (box, id) => renderBrief(await callIn(box, showBrief, { id }, { role: 'agent' })).join('\n');

test('a brief has the goal, criteria, order, decisions, gates and answers', async () => {
  const box = agentShop(sandbox());
  const { id } = await callIn(box, askQuestion, { task: 'SHOP-4', question: 'How long is a gift note?' });
  await callIn(box, resolveConsultation, { id, text: 'Two hundred letters' });
  await callIn(box, askQuestion, { task: 'SHOP-4', question: 'Allow emoji?' });

  const brief = await briefOf(box, 'SHOP-4');
  expect(brief).toContain('SHOP-4: Gift notes\nopen, held by nobody\nSo that: a gift says who sent it');
  expect(brief).toContain('- [ ] A note is kept');
  expect(brief).toContain('schema → orders');
  expect(brief).toContain('gate_level=static, from workspace (team): Nothing is built here.');
  expect(brief).toContain('Gates, at level static\n- unit (static) in schema, orders\n  $ bash test.sh');
  expect(brief).toContain(`- orders: ${box.path('orders')}; the task has no branch here yet, and the base is main`);
  expect(brief).not.toContain('Current failures');
  expect(brief).toMatch(/Open questions\n- Allow emoji\?/);
  expect(brief).toMatch(/Settled for this task\n- How long.*Two hundred letters/);
  expect(brief).not.toContain('Earlier answers');

  const later = await briefOf(box, 'SHOP-5');
  expect(later).toContain('Waits for: SHOP-4');
  expect(later).toMatch(/Earlier answers that may apply\n- How long.*Two hundred letters/);
});

test('an undecided level is something to ask, until this task or another is to decide it', async () => {
  const box = agentShop(sandbox());
  box.write({ '.deck/choices.yaml': 'values:\n  gate_level: ask\n' });
  const brief = await briefOf(box, 'SHOP-4');
  expect(brief).toMatch(/To ask.*(\n- .*)*\n- gate_level \(/);
  expect(brief).toMatch(/Gates\nUnknown.*Problems\n- .*gate_level/s);

  await callIn(box, setToggle, { task: 'SHOP-4', id: 'gate_level', value: 'static' });
  expect(await briefOf(box, 'SHOP-4')).not.toContain('- gate_level (');
  expect(await briefOf(box, 'SHOP-5')).toContain('- gate_level (');
  box.write({
    'packs/board.yaml': `${AGENT_SHOP['packs/board.yaml']}  - { id: SHOP-6, title: Pick, decides: [gate_level] }\n`,
  });
  expect(await briefOf(box, 'SHOP-5')).not.toContain('- gate_level (');
});

test('a board that cannot be read leaves the goal unknown, and is named', async () => {
  const box = agentShop(sandbox());
  box.write({ 'packs/board.yaml': 'tasks: [' });
  expect(await briefOf(box, 'SHOP-4')).toMatch(
    /goal and criteria are unknown.*Order\nUnknown.*Problems\n- .*board\.yaml/s,
  );
});

test('defaults are left out, and the values of a profile once somebody chose it are not', async () => {
  const box = agentShop(sandbox());
  expect(await briefOf(box, 'SHOP-4')).toMatch(/Decisions in force\n- gate_level=static[^\n]*\n\n/);
  box.write({ '.deck/choices.yaml': 'profile: guided\n' });
  const brief = await briefOf(box, 'SHOP-4');
  expect(brief).toMatch(/in force\n(?:.+\n)*- By the profile: .*board_parallelism=1/);
  expect(brief).toMatch(/Decisions recorded, not enforced.*\n- By the profile: .*strict_gates=true/);
  expect(brief.match(/strict_gates/g)).toHaveLength(1);
  expect(brief).not.toContain('collide_on');
});

test('it finds a worktree before any run, and follows a failure until that is mended', async () => {
  const gates = [{ ...UNIT, per_repo: 'test ! -e ${repo.abspath}/broken || { echo It broke; exit 3; }' }];
  const box = clonedShop({ gates });
  const top = box.worktree('api', { files: { broken: 'yes' } });
  const before = await briefOf(box, 'T-1');
  expect(before).toContain(`- api: ${top} (a worktree); the task's branch is ${BRANCH}, and the base is origin/main`);
  expect(before).toContain(`$ test ! -e ${top}/broken`);

  await box.run();
  expect(await briefOf(box, 'T-1')).toMatch(
    /Current failures\n- unit@api failed: .*3\n {2}│ It broke\n.*--log unit@api/,
  );
  box.git(top, 'mv', 'broken', 'mended');
  box.commit(top, 'Mend it');
  expect(await briefOf(box, 'T-1')).toContain('unit@api failed on other content, and has not run since');
  await box.run();
  expect(await briefOf(box, 'T-1')).not.toContain('Current failures');
});

test('a monorepo is one checkout, a coupled unit has no place in the order, and another branch is named', async () => {
  const repos = {
    lib: { path: 'mono/packages/lib', impacts: ['api'] },
    api: { path: 'mono/packages/api', couples: ['infra'] },
    infra: { path: 'infra', couples: ['far'] },
    far: { path: 'far' },
  };
  const files = { 'mono/packages/lib/a': '', 'mono/packages/api/a': '' };
  const box = clonedShop({ repos, files, checkouts: ['mono', 'packs'], remote: false });
  box.branch('mono', { files: { 'packages/lib/a': 'new' } });
  box.git('mono', 'switch', '-q', 'main');
  const brief = await briefOf(box, 'T-1');
  expect(brief).toContain('Order\nlib → api\nCoupled, so check too: infra\n');
  expect(brief).toContain(
    `is on main, not on ${BRANCH}\n  lib: packages/lib\n  api: packages/api\n  Before the gates: git -C`,
  );
  expect(brief).toContain(`- infra: ${box.path('infra')}; not checked out here`);
});
