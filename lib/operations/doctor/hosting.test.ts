import { chmodSync } from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import { callIn } from '@/e2e/support/fixtures';
import { TEAM_LAYER, teamHost } from '@/e2e/support/team';
import { doctor } from './check';

test("a team server's doctor checks the hosting, and leaves checkouts untested", async () => {
  const { box, where, state, remove } = teamHost({
    files: {
      [`${TEAM_LAYER}/config/gates.yaml`]:
        'gates:\n  - { id: e2e, from_level: static, once: "no-such-tool ./e2e.sh" }\n',
      [`${TEAM_LAYER}/config/detect.yaml`]: 'prerequisites:\n  - { name: no-such-tool, required: true }\n',
    },
  });
  onTestFinished(remove);
  const runDoctor = () => callIn(box, doctor, {}, where);
  const said = async () =>
    (await runDoctor()).areas
      .find(({ id }) => id === 'hosting')
      // The disk of the machine that runs this test may well be full.
      .findings.flatMap(({ message }) => (message.startsWith('The disk') ? [] : message));
  const serveAt = (address) => box.write({ [`state/servers/${process.pid}`]: address });
  const backUp = (made) => box.write({ 'state/last-backup.json': JSON.stringify({ made, file: 'x' }) });

  const report = await runDoctor();
  expect(report.problems).toBe(0);
  expect(report.not_tested).toEqual(expect.arrayContaining(['tools', 'repositories', 'gates']));
  expect(await said()).toEqual([expect.stringContaining('No server is running')]);

  serveAt('http://127.0.0.1:3000');
  chmodSync(state, 0o755);
  expect((await said()).join()).toMatch(/nobody else can open.*Every user.*No backup/);
  serveAt('http://deck.example.com');
  chmodSync(state, 0o700);
  backUp(new Date(Date.now() - 9 * 86_400_000));
  expect((await said()).join()).toMatch(/^[^,]*without encryption.,The last backup is 9 days old.$/);
  serveAt('https://deck.example.com');
  backUp(new Date());
  expect(await said()).toEqual([]);
});
