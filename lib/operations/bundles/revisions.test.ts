import { expect, test } from 'vitest';
import { callIn } from '@/e2e/support/fixtures';
import { sql } from '@/e2e/support/http';
import { blockerIds, executed, gate, shop } from '@/e2e/support/shop';
import { describeOrigins } from '@/lib/engine/bundles/words';
import { listRevisions, publishBundle, showRevision } from './revisions';

const small = (choices = {}) =>
  shop({
    gates: [gate('lint')],
    repos: { lib: { path: 'lib', impacts: ['web'] }, web: { path: 'web' } },
    choices: { values: { gate_level: 'static' }, ...choices },
  });

test('a revision never changes, an unchanged bundle adds none, and the next says what differs', async () => {
  const box = small();
  const publish = () => callIn(box, publishBundle, { task: 'T-1' });
  box.change('web');
  await box.run();
  const first = await publish();
  await box.run();
  expect(await publish()).toMatchObject({ number: 1, already: true });

  const head = box.change('web');
  await box.bundle();
  const second = await publish();
  expect(second.changes).toEqual(
    expect.arrayContaining([
      { kind: 'verdict', subject: 'The verdict', before: 'READY', after: 'NOT READY' },
      { kind: 'commit', subject: 'web', before: expect.any(String), after: head.slice(0, 12) },
      { kind: 'check', subject: 'lint in web', before: 'passed, on a laptop', after: 'stale, on a laptop' },
    ]),
  );
  expect((await callIn(box, showRevision, { task: 'T-1', number: 1 })).bundle).toEqual(first.bundle);
  expect((await callIn(box, listRevisions, { task: 'T-1' })).revisions.map(({ state }) => state)).toEqual([
    'not_ready',
    'ready',
  ]);
  await expect(callIn(box, showRevision, { task: 'T-1', number: 3 })).rejects.toMatchObject({
    next: 'The latest is 2.',
  });
  expect(() => sql(box, "update revisions set state = 'ready' returning 1")).toThrow(/append-only|readonly/);
});

test('with evidence_from ci only a pipeline makes it READY, and no machine can choose otherwise', async () => {
  const box = small({ repos: { web: { evidence_from: 'ci' } } });
  const lax = { vars: { DECK_EVIDENCE_FROM: 'any' } };
  box.write({ '.deck/toggles.yaml': 'repos: { web: { evidence_from: any } }\n' });
  box.change('lib');
  await box.run({}, lax);
  const bundle = await box.bundle({}, lax);
  expect(blockerIds(bundle)).toEqual(['origin']);
  expect(bundle.verdict.headline).toContain('only a laptop has passed lint in web.');

  expect(executed(await box.run({ stale: true }))).toEqual([]);
  expect(executed(await box.run({ stale: true }, { role: 'ci' }))).toEqual(['lint@web']);
  await box.run();
  const { verdict, verification } = await box.bundle();
  expect([verdict.state, describeOrigins(verification)]).toEqual(['ready', ['1 in CI', '1 on a laptop']]);
});

test('a misspelt evidence_from blocks', async () => {
  const box = small({ values: { gate_level: 'static', evidence_from: 'pipeline' } });
  box.change('web');
  await box.run();
  expect(blockerIds(await box.bundle())).toEqual(['setup:1']);
});
