import { readFileSync, symlinkSync } from 'node:fs';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { json, startServer } from '@/e2e/fakes/server';
import { callIn } from '@/e2e/support/fixtures';
import { dispute, fakeModels, position, ruling } from '@/e2e/support/models';
import { SHARED_PACK, shop } from '@/e2e/support/shop';
import { ranInParallel } from '@/lib/engine/advisors/outcome';
import { setToggle } from '@/lib/operations/toggles/set';
import { isAlive } from '@/lib/system/processes';
import { cancelAdvice, consultAdvisors, moderateCouncil } from './consult';
import { delegateEdit } from './delegate';
import { checkExecutors, listExecutors, pickExecutor } from './executors';
import { listAdvice } from './runs';

function advised(scripts, executors = undefined, git = false) {
  const box = shop({
    git,
    repos: { pay: { path: 'pay' } },
    files: { 'pay/pay.ts': 'charge();\n', 'pay/other.ts': 'UNNAMED' },
  });
  const consult = (kind) => (names, input, where) =>
    callIn(
      box,
      consultAdvisors,
      { kind, executors: names.split(','), question: 'Queue or poll?', yes: true, ...input },
      where,
    );
  return Object.assign(box, fakeModels(box, scripts, executors), {
    ask: consult('ask'),
    compare: consult('compare'),
    council: consult('council'),
  });
}

async function chatServer(answer) {
  const server = await startServer((request) =>
    ['POST /v1/chat/completions', 'GET /v1/models'].includes(`${request.method} ${request.path}`)
      ? answer(request)
      : json({}, 404),
  );
  onTestFinished(server.stop);
  return { ...server, executor: { name: 'local', adapter: 'openai', url: `${server.url}/v1/`, model: 'm' } };
}
const completion = (content, finish_reason = 'stop') =>
  json({ model: 'm', choices: [{ message: { content, refusal: null }, finish_reason }] });

describe('adapters', () => {
  test('each CLI runs read-only by these exact flags, in an empty folder, with only the named files', async () => {
    const box = advised({ claude: ['One.'], codex: ['Two.'], gemini: ['Three.'] });
    const { run, folder } = await box.compare(
      'claude,codex,gemini',
      { files: ['pay/pay.ts'] },
      { vars: { DECK_TOKEN: 'x' } },
    );
    const [[claude], [codex], [gemini]] = ['claude', 'codex', 'gemini'].map(box.callsOf);
    expect(claude.argv.join(' ')).toBe(
      '-p --tools Read,Grep,Glob --disallowedTools mcp__* --strict-mcp-config --permission-mode dontAsk --setting-sources user ' +
        '--settings {"disableAllHooks":true} --max-budget-usd 1.50 --no-session-persistence --output-format json',
    );
    expect(codex.argv.join(' ')).toBe(
      'exec --sandbox read-only --ignore-user-config --json --ephemeral --skip-git-repo-check -',
    );
    expect(gemini.argv).toEqual([
      '-p',
      expect.any(String),
      '--output-format',
      'json',
      '--policy',
      expect.any(String),
      '--skip-trust',
    ]);
    expect(
      [...gemini.files[0].matchAll(/"(.+)"\ndecision = "(\w+)"\npriority = (\d+)/g)].map((rule) =>
        rule.slice(1).join(' '),
      ),
    ).toEqual([
      '* deny 900',
      ...['read_file', 'glob', 'grep_search', 'list_directory'].map((tool) => `${tool} allow 950`),
    ]);
    for (const { prompt, inCwd, vars } of [claude, codex, gemini]) {
      expect([prompt, inCwd, vars.includes('DECK_TOKEN')]).toEqual([claude.prompt, [], false]);
    }
    expect([claude.prompt.includes('charge();'), claude.prompt.includes('UNNAMED')]).toEqual([true, false]);
    expect(run.calls.map(({ text }) => text)).toEqual(['One.', 'Two.', 'Three.']);
    expect(run.outcome).toMatchObject({
      mode: 'multi-model',
      usage: { input: 600, output: 90, usd: null, estimated: false },
    });
    expect(readFileSync(`${folder}/raw/2-codex.txt`, 'utf8')).toContain('Let me think.');
  });

  test('HTTP offers no tool, retries a 429, labels its guess at usage, and does not pass a cut answer off as whole', async () => {
    const server = await chatServer(() => completion('Poll, with key-123456.'));
    const box = advised({}, [{ ...server.executor, key_env: 'LOCAL_AI' }]);
    const where = { vars: { LOCAL_AI: 'key-123456' } };
    server.fail(json({}, 429, { 'retry-after': '0' }), { times: 1 });
    const { run } = await box.ask('local', {}, where);
    expect(server.requests[1]).toMatchObject({ headers: { authorization: 'Bearer key-123456' } });
    expect(Object.keys(server.requests[1].body)).toEqual(['model', 'messages']);
    expect(run).toMatchObject({ status: 'done', calls: [{ text: 'Poll, with ***.', usage: { estimated: true } }] });
    server.fail(completion('Po', 'length'));
    expect((await box.ask('local', {}, where)).run).toMatchObject({
      status: 'failed',
      calls: [{ text: 'Po', error: 'the answer was cut off' }],
    });
  });

  test('a timeout ends the process and keeps the other answer', async () => {
    const box = advised({ codex: [{ does: { hang: true } }] }, [
      { name: 'codex', adapter: 'codex', timeout: 0.3 },
      { name: 'echo', adapter: 'command', command: 'wc -c' },
    ]);
    const { run } = await box.compare('codex,echo');
    expect(run).toMatchObject({
      status: 'partial',
      calls: [{ status: 'timeout' }, { status: 'answered' }],
      outcome: { mode: 'single-model' },
    });
  });
});

describe('refusals send nothing', () => {
  test('ai_assist, modes, and files that look like credentials', async () => {
    const box = advised({ codex: [] }, [{ name: 'codex', adapter: 'codex', modes: ['ask'] }]);
    box.write({ '.env': 'A=1', 'key.txt': `a\n-----BEGIN ${'PRIVATE'} KEY-----\nabc`, 'mine.txt': 'x hunter22' });
    symlinkSync(box.path('.env'), box.path('notes.txt'));
    const off = { vars: { DECK_AI_ASSIST: 'off' } };
    await expect(box.ask('codex', { yes: false, files: ['pay/pay.ts'] })).rejects.toThrow(
      /with pay\/pay.ts.\n {2}to openai/,
    );
    await expect(box.ask('codex', {}, off)).rejects.toThrow('ai_assist is off');
    await callIn(box, setToggle, { id: 'ai_assist', value: 'allow', task: 'T-1' }, { role: 'agent' });
    await expect(box.ask('codex', { task: 'T-1' }, { ...off, role: 'agent' })).rejects.toThrow('ai_assist is off');
    await expect(box.council('codex,codex')).rejects.toThrow('does not allow the mode council');
    await expect(box.compare('codex')).rejects.toThrow('two executors or more');
    await expect(box.ask('codx')).rejects.toThrow('Unknown executor');
    for (const file of ['.env', 'notes.txt'])
      await expect(box.ask('codex', { files: [file] })).rejects.toThrow('By its name');
    await expect(box.ask('codex', { files: ['key.txt'] })).rejects.toMatchObject({ source: { line: 2 } });
    await expect(box.ask('codex', { files: ['mine.txt'] }, { vars: { DB_PASSWORD: 'hunter22' } })).rejects.toThrow(
      'secret variable',
    );
    await expect(box.ask('codex', { question: `Use ghp_${'a1'.repeat(18)}?` })).rejects.toThrow('a token');
    expect((await box.ask('codex', { show_prompt: true }, off)).prompts[0].prompt).toContain('Queue or poll?');
    expect([box.called(), (await callIn(box, listAdvice)).runs]).toEqual([[], []]);
  });

  test('a name is declared once, unless the later one overrides', async () => {
    const box = advised({}, [{ name: 'a', model: 'mine' }]);
    box.write({ [`${SHARED_PACK}/config/executors.yaml`]: 'executors: [{ name: a, adapter: command, command: cat }]' });
    await expect(callIn(box, listExecutors)).rejects.toThrow('declared already');
    box.write({ '.deck/executors.yaml': 'executors: [{ name: a, model: mine, overrides: yes }]' });
    expect((await callIn(box, listExecutors)).executors).toMatchObject([
      { model: 'mine', provider: null, read_only: 'declared', budget: 'declared', health: { state: 'untested' } },
    ]);
  });
});

test('the doctor says why each is unusable, and routing passes those over', async () => {
  const server = await chatServer(() => json({ error: { code: 'unsupported_country_region_territory' } }, 403));
  const box = advised({ gemini: [{ does: { error: 'User location is not supported for the API use.' } }] }, [
    { name: 'gone', adapter: 'claude', program: '/nowhere/claude', keywords: ['sql'] },
    { name: 'keyless', adapter: 'codex', key_env: 'NO_SUCH_KEY' },
    { name: 'gemini', adapter: 'gemini', keywords: ['sql', 'migration'] },
    server.executor,
    { name: 'codex', adapter: 'codex', keywords: 'migration' },
  ]);
  const pick = () => callIn(box, pickExecutor, { task: 'Review the SQL migration' });
  expect(await pick()).toMatchObject({ chosen: 'gemini', why: 'It matches sql and migration.' });
  expect(box.called()).toEqual([]);
  await box.ask('gemini');
  expect((await pick()).chosen).toBe('codex');
  const { executors } = await callIn(box, checkExecutors);
  expect(executors.map(({ health }) => health.cause)).toEqual(['missing', 'no_key', 'region', 'region', null]);
  box.write({ '.deck/executors.yaml': 'executors: [{ name: gone, adapter: claude, program: /nowhere/claude }]' });
  expect(await box.deck('advisor doctor')).toMatchObject({ code: 1, stdout: expect.stringContaining('is missing') });
});

test('an executor whose last call failed is failing, until it answers', async () => {
  const box = advised({ gemini: [{ does: { error: 'The model is overloaded.' } }, 'Queue'] });
  const health = async () => (await callIn(box, listExecutors)).executors.find(({ name }) => name === 'gemini').health;
  await box.ask('gemini');
  expect(await health()).toMatchObject({ state: 'failing', why: expect.stringContaining('overloaded') });
  await box.ask('gemini');
  expect((await health()).state).toBe('usable');
});

describe('a council', () => {
  test('answers independently, follows up only on material disputes with names hidden, and writes its files', async () => {
    const disagreements = [dispute('Ordering'), dispute('Naming', { material: false })];
    const box = advised({
      codex: [{ does: { say: position('Queue, says OpenAI'), after: 'gemini' } }, position('Queue')],
      gemini: [{ does: { say: position('Poll <b>|'), after: 'codex' } }, position('Queue after all')],
      claude: [
        ruling('Open', { disagreements }),
        ruling('Use a queue', { disagreements: [dispute('Cost', { documented: true })] }),
      ],
    });
    const { run, folder } = await box.council('codex:security,gemini', { moderator: 'claude', rounds: 3 });
    const [[first], [, followUp], [moderated]] = ['codex', 'gemini', 'claude'].map(box.callsOf);
    expect(first.prompt).toContain('role: security');
    expect(first.prompt).not.toContain('Poll <b>');
    expect(JSON.parse(first.files[0])).toMatchObject({
      $schema: expect.stringContaining('draft-07'),
      additionalProperties: false,
    });
    expect(followUp.prompt).toMatch(/Ordering/);
    for (const { prompt } of [followUp, moderated]) expect(prompt).not.toMatch(/codex|gemini|openai|Naming/i);
    expect(run).toMatchObject({ status: 'done', stopped: 'The remaining disagreements are documented.' });

    const read = (name) => readFileSync(`${folder}/${name}`, 'utf8');
    expect(JSON.parse(read('decisions.json'))).toMatchObject({
      ...{
        mode: 'multi-model',
        decision: 'Use a queue',
        confidence: 'high',
        fallbacks: [],
        open_questions: [],
        parallel: true,
      },
      participants: [
        { executor: 'codex', provider: 'openai', role: 'security', run_id: `${run.id}.4`, status: 'answered' },
        { executor: 'gemini', provider: 'google', role: 'correctness' },
      ],
      disagreements: [{ topic: 'Cost', positions: [{ advisor: 'codex' }, { advisor: 'gemini' }] }],
    });
    expect(
      read('report.md')
        .match(/(?<=^## ).*/gm)
        .join(),
    ).toBe('Conclusion,Participants,Evidence,Agreements,Disagreements,Risks,Recommended verification,Run trace');
    expect(read('summary.md')).toMatch(/Use a queue.*in parallel/s);
  });

  test('one provider, or an unknown one, is never multi-model and never a consensus', async () => {
    const says = (answer) => ({ adapter: 'command', command: `echo '${JSON.stringify(answer)}'` });
    const box = advised({}, [
      { name: 'one', provider: 'Acme', ...says(position('Queue')) },
      { name: 'two', provider: 'acme', ...says(position('Queue')) },
      { name: 'who', ...says(position('Queue')) },
      { name: 'chair', provider: 'other', ...says(ruling('The consensus is a queue')) },
    ]);
    for (const names of ['one,two', 'one,who', 'one,one']) {
      const { run, folder } = await box.council(names, { moderator: 'chair' });
      expect(run.outcome.mode).toBe('single-model-multi-role');
      expect(
        ['report.md', 'summary.md', 'decisions.json'].map((name) => readFileSync(`${folder}/${name}`)).join(),
      ).not.toMatch(/consensus/i);
    }
    expect((await box.compare('one,two')).run.outcome.mode).toBe('single-model');
    expect(
      ranInParallel([
        { started: '1', ended: '2' },
        { started: '2', ended: '3' },
      ]),
    ).toBe(false);
  });

  test('a failure on the way leaves a partial result, and a fallback is on record', async () => {
    const open = ruling('Leaning to a queue', { disagreements: [dispute('Ordering')] });
    const box = advised(
      {
        codex: [position('Queue'), { does: { error: 'overloaded' } }, 'not JSON', position('Queue')],
        gemini: [position('Poll'), position('Poll'), position('Poll'), { does: { error: 'down' } }],
        claude: [open, { conclusion: 7 }],
      },
      [
        ...['codex', 'gemini', 'claude'].map((name) => ({ name, adapter: name })),
        { name: 'far', adapter: 'claude', program: '/nowhere', fallback: 'codex' },
      ],
    );
    const { run } = await box.council('codex,gemini', { moderator: 'claude' });
    expect(run).toMatchObject({ status: 'partial', stopped: 'The moderator gave no ruling on round 2.' });
    expect(run.calls.map(({ status }) => status)).toEqual([
      'answered',
      'answered',
      'answered',
      'failed',
      'answered',
      'bad_output',
    ]);
    expect(run.outcome).toMatchObject({
      decision: 'Leaning to a queue',
      participants: [{ status: 'failed' }, { status: 'answered' }],
    });

    const lone = (await box.council('codex,gemini', { moderator: 'claude' })).run;
    expect(lone).toMatchObject({
      status: 'partial',
      calls: [{ text: 'not JSON' }, {}],
      outcome: { mode: 'single-model', agreements: [] },
    });

    const { run: stoodIn, disclosure } = await box.council('far,gemini');
    expect(disclosure.at(-1)).toContain('only as a fallback, to openai');
    expect(stoodIn.outcome.fallbacks).toEqual([
      { requested: 'far', ran: 'codex', why: 'the program /nowhere is missing' },
    ]);
  });

  test('the calling agent drives the rounds, up to the limit or the criteria', async () => {
    const answers = [1, 2, 3].map(() => position('Queue'));
    const box = advised({ codex: answers, gemini: answers });
    const open = ruling('Open', { disagreements: [dispute('Ordering')] });
    const rule = ({ id }, given, yes = true) => callIn(box, moderateCouncil, { id, ruling: given, yes });
    const { run, to_moderate } = await box.council('codex,gemini');
    expect([run.status, run.outcome.decision, to_moderate]).toEqual([
      'waiting',
      null,
      expect.stringContaining('"advisor": "B"'),
    ]);
    await expect(rule(run, open, false)).rejects.toThrow('needs a confirmation');
    expect((await rule(run, open)).run.status).toBe('waiting');
    expect((await rule(run, open, false)).run).toMatchObject({
      status: 'done',
      stopped: expect.stringContaining('round limit'),
    });
    await expect(rule(run, open)).rejects.toThrow('waits for no ruling');
    const other = (await box.council('codex,gemini', { criteria: ['Names one'] })).run;
    expect((await rule(other, { ...open, criteria_met: true })).run.stopped).toContain('criteria met');
  });

  test('cancelling ends the processes and keeps what was answered; a killed run reads as interrupted', async () => {
    const hang = { does: { hang: true } };
    const box = advised({ codex: [position('Queue'), hang], gemini: [hang], claude: [] });
    const latest = async () => (await callIn(box, listAdvice)).runs[0];
    const until = (check) => vi.waitFor(check, { timeout: 60_000 });
    const running = box.council('codex,gemini', { moderator: 'claude' });
    await until(async () =>
      expect([(await latest())?.calls[0]?.status, box.called()]).toEqual(['answered', ['codex', 'gemini']]),
    );
    await callIn(box, cancelAdvice, { id: (await latest()).id });
    expect((await running).run).toMatchObject({
      status: 'cancelled',
      calls: [{ position: { conclusion: 'Queue' } }, { status: 'cancelled' }],
    });
    expect([isAlive(box.callsOf('gemini')[0].pid), box.callsOf('claude')]).toEqual([false, []]);

    const { child, done } = box.start(['advisor', 'ask', 'codex', 'Why?', '--yes']);
    await until(() => expect(box.callsOf('codex')).toHaveLength(2));
    child.kill('SIGKILL');
    await done;
    expect((await latest()).status).toBe('interrupted');
  });
});

test('delegating needs its toggle, its mode and a yes, and records only what the executor changed', async () => {
  const edit = { does: { say: 'Renamed.', writes: { 'pay.ts': 'bill();\n', 'new.ts': 'fresh\n' } } };
  const box = advised(
    { codex: [edit] },
    [
      { name: 'codex', adapter: 'codex', modes: 'delegate' },
      { name: 'claude', adapter: 'claude' },
    ],
    true,
  );
  box.write({ 'pay/other.ts': 'my own edit' });
  const vars = { DECK_AI_DELEGATE: 'allow', DECK_AI_ASSIST: 'allow' };
  const delegate = (input, where = { vars }) =>
    callIn(box, delegateEdit, { executor: 'codex', question: 'Rename it', repo: 'pay', yes: true, ...input }, where);
  await expect(delegate({}, {})).rejects.toThrow('ai_delegate is off');
  await expect(delegate({ yes: false })).rejects.toThrow('always needs a confirmation');
  await expect(delegate({ executor: 'claude' })).rejects.toThrow('does not allow the mode delegate');
  await expect(delegate({}, { vars, role: 'agent' })).rejects.toThrow('may not let a model edit');
  expect(box.called()).toEqual([]);
  const { run } = await delegate();
  expect(box.callsOf('codex')[0]).toMatchObject({
    cwd: box.path('pay'),
    argv: expect.arrayContaining(['workspace-write']),
  });
  expect(run.diff).toMatch(/\+fresh.*-charge\(\);\n\+bill/s);
  expect(run.diff).not.toContain('my own edit');
});
