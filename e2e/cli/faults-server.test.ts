// @module-tag slow

import { rmSync } from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import { shopWithBoard } from '@/e2e/support/board';
import { teammate } from '@/e2e/support/client';
import { expectSound, faultIn, killedAt, queryFile } from '@/e2e/support/faults';
import { callIn } from '@/e2e/support/fixtures';
import { send } from '@/e2e/support/http';
import { startServer } from '@/e2e/support/server';
import { IS_SOAK } from '@/e2e/support/soak';
import { startTeam, TEAM_LAYER } from '@/e2e/support/team';
import { listBoard } from '@/lib/operations/board/show';
import { runGates } from '@/lib/operations/gates/run';
import { listRuns } from '@/lib/operations/runs/show';
import { syncRecords } from '@/lib/operations/team/outbox';

const GATES = 'gates: [{ id: unit, from_level: static, per_repo: echo checked }]\n';
const RUN = { task: 'T-2', repos: ['web'] };

test('an upload killed at any write, on the laptop or on the server, is whole after the next sync', async () => {
  const team = await startTeam({ files: { [`${TEAM_LAYER}/config/gates.yaml`]: GATES } });
  const ana = await teammate(team, 'Ana');
  onTestFinished(() => team.close().then(() => ana.remove()));

  async function expectAllArrived() {
    expect(await callIn(ana, syncRecords)).toMatchObject({ waiting: [], refused: [], problem: null });
    for (const file of [ana.path('.deck/deck.db'), `${team.state}/deck.db`]) expectSound(file);
    const here = queryFile(ana.path('.deck/deck.db'), 'select id from runs');
    const { runs } = await callIn(team.box, listRuns, { limit: 200 }, team.where);
    expect(runs.map(({ id, status, counts }) => [id, status, counts.passed]).sort()).toEqual(
      here.sort().map((id) => [id, 'passed', 1]),
    );
    const log = await send(team, `/api/v1/runs/${runs[0].id}/log/raw?check=unit@web`, { token: ana.vars.DECK_TOKEN });
    expect(log.text).toBe('checked\n');
  }

  async function runOffline() {
    await team.stop('SIGKILL');
    await callIn(ana, runGates, RUN);
  }

  for (let at = IS_SOAK ? 1 : 4, isStruck = true; isStruck; at++) {
    await runOffline();
    const fault = faultIn(team.box, 'SIGKILL', at);
    const healthy = team.where.vars;
    team.where.vars = { ...healthy, ...fault.vars, FAULT_AFTER: team.box.path('../armed') };
    await team.restart();
    team.where.vars = healthy;
    team.box.write({ '../armed': '' });
    // The laptop dies too, so the server's answer may be lost at either end.
    const struck = [await killedAt(ana, 'sync', at), fault.hasStruck()];
    rmSync(team.box.path('../armed'));
    if (fault.hasStruck()) await team.restart();
    await expectAllArrived();
    if (!IS_SOAK || at === 1) expect(struck).toContain(true);
    isStruck = IS_SOAK && struck.includes(true);
  }
});

test('the CLI and the server write one board and one database at the same time, and no write is lost', async () => {
  const box = shopWithBoard([], { git: false });
  const server = await startServer(box);
  onTestFinished(() => server.stop());
  const token = await server.token('lead');
  const until = Date.now() + (IS_SOAK ? 120_000 : 0);
  const written = [];
  const writer = async (name, goesOn, write) => {
    for (let n = 0; n === 0 || goesOn(); n++) {
      await write(`${name}-${n}`);
      written.push(`${name}-${n}`);
    }
  };
  const byCommand = async (id) => {
    for (const command of [`board new Title --id ${id}`, `ask new ${id} --again`])
      expect(await box.deck(command)).toMatchObject({ code: 0 });
  };
  const byRequest = async (id) => {
    for (const [route, body] of [
      ['tasks', { title: 'Title', id }],
      ['questions', { question: id, again: true }],
    ]) {
      const { status, text } = await send(server, `/api/v1/${route}`, { method: 'POST', token, body });
      expect(status, text).toBeLessThan(300);
    }
  };
  let isTyping = true;
  const typists = Promise.all(['a', 'b'].map((name) => writer(name, () => Date.now() < until, byCommand))).finally(
    () => {
      isTyping = false;
    },
  );
  await Promise.all([typists, ...['c', 'd'].map((name) => writer(name, () => isTyping, byRequest))]);

  written.sort();
  expect((await callIn(box, listBoard)).tasks.map(({ id }) => id).sort()).toEqual(written);
  expect(queryFile(box.path('.deck/deck.db'), 'select count(*) from consultations')).toEqual([written.length]);
  expectSound(box.path('.deck/deck.db'));
});
