import { expect, test } from 'vitest';
import { AGENT_SHOP, agentShop } from '@/e2e/support/agent-shop';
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
  expect(brief).toContain('Gates, at level static\n- unit (static) in schema, orders');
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
