import { expect, onTestFinished, test } from 'vitest';
import { Sandbox } from '@/e2e/support/sandbox';
import { ShellPool } from './shell';

function shellsIn(files = {}, varsOf = (_box) => ({})) {
  const box = new Sandbox(files);
  const shells = new ShellPool({ ...box.vars, KEPT: 'kept', ...varsOf(box) });
  onTestFinished(() => {
    shells.close();
    box.remove();
  });
  let count = 0;
  return async (command, cwd = '.') => {
    const logFile = box.path(`logs/${count++}`);
    const job = { command, cwd: box.path(cwd), vars: { N: `${count} "$x"` }, timeoutSeconds: 30, logFile, secrets: [] };
    const { exit } = await shells.run(job);
    return [exit, box.read(logFile)];
  };
}

test('each of many commands has its own folder, variable, output and exit code', async () => {
  const run = shellsIn({ 'é $(b)\n/file': 'text' });
  for (let n = 1; n <= 70; n++) {
    const command = `cat - file\necho " $N $KEPT $LEFT\\\\" >&2; export LEFT=over; cd /; exit ${n}`;
    expect(await run(command, 'é $(b)\n')).toEqual([n, `text ${n} "$x" kept \\\n`]);
  }
});

test('a command holds no descriptor of another, and no signal is ignored for it', async () => {
  const run = shellsIn();
  expect(await run('exec 2>/dev/null; for fd in {3..40}; do if (exec >&$fd); then echo $fd; fi; done')).toEqual([
    0,
    '',
  ]);
  for (const [signal, exit] of Object.entries({ INT: 130, PIPE: 141, TERM: 143, KILL: 137 }))
    expect(await run(`kill -${signal} 0; sleep 5`)).toEqual([exit, '']);
});

test('a command that cannot start, or ends the shell that started it, fails alone', async () => {
  const run = shellsIn();
  expect(await run('true', 'gone')).toEqual([1, expect.stringContaining('gone')]);
  expect(await run('echo before; kill -KILL $PPID; sleep 20')).toEqual([137, 'before\n']);
  await expect(run('echo \0')).rejects.toThrow('NUL');
  expect(await run('echo after')).toEqual([0, 'after\n']);
});

const FILES = { 'app.js': 'debugger\n', 'failing.sh': 'echo X; exit 3\n' };

test.each([
  'sh failing.sh',
  'false | tee log',
  'sh failing.sh | grep -q X',
  '{ seq 200000; exit 3; } | head -1',
  '{ false; echo X; } | grep -q X',
  '! grep -q debugger app.js',
  '!  [[ -f app.js ]] # why',
  'time ! true',
  '! grep -q debugger absent.js',
  '! no-such-program',
  '! cat absent.js | grep -q debugger',
  '! seq 200000 | grep -q 1',
  '! yes | grep -q y',
  '! seq 200000 | grep -q 1 || exit 1',
  '! grep -q X <<END\nX\nEND',
  'for file in *.js; do ! grep -q debugger "$file"; true; done',
  'check() { ! true; true; }; check',
  'true && ! true',
  'if seq 200000 | grep -q 1; then exit 1; fi',
  'if sh failing.sh | grep -q X; then exit 1; fi',
  'sh failing.sh | grep -q X && exit 1',
  'false && true',
  'sh failing.sh&&true&&true',
  'true &&\n  # why\n  sh failing.sh \\\n  && true',
  '[ -f app.js ] && sh failing.sh && true',
  'false || sh failing.sh && true',
  '[ -f absent ] && [ -f app.js ]',
  '! grep -q debugger app.js && ! grep -q other app.js',
  '! grep -q debugger app.js&&echo clean',
  'grep -q licence app.js && echo found',
  '(cd absent && true; true)',
  'out=$(false; echo é)',
  'out=$(false)$(true)',
  'export out=$(sh failing.sh)',
  'echo "é $(sh failing.sh)"',
  'echo `false && true`',
  'test -z "$(no-such-program -l .)"',
  'test -z "$(grep X absent.js)"',
  'if [ -n "$(no-such-program -l .)" ]; then exit 1; fi',
  'for file in $(sh failing.sh); do true; done',
  'while read -r file; do true; done < <(sh failing.sh)',
  'if true && then',
])('%j fails a gate, though a line follows it', async (command) => {
  const [exit, log] = await shellsIn(FILES)(`${command}\necho went on`);
  expect(log).not.toMatch(/went on|syntax error/);
  expect(exit).not.toBe(0);
});

test.each([
  '[ -f absent ] && false',
  '[[ -f absent ]] && sh failing.sh && true',
  '[ -f absent ] && ! grep -q X absent',
  'command -v no-such-program >/dev/null && no-such-program',
  'grep -q lint app.js && sh failing.sh',
  'grep -q other app.js && { echo found; exit 1; }',
  'sh failing.sh && exit 1',
  'sh failing.sh && status=1',
  'sh failing.sh || true',
  'false && true || true',
  'true && true &\nwait',
  'cat <<END && true\na && $(echo b)\nEND',
  'if false && true; then exit 1; elif ! true; then exit 1; fi',
  'if ! seq 200000 | grep -q 1; then exit 1; fi',
  'while ! true; do exit 1; done',
  'probe() { false && exit 9; false && kill $$; true; }; if probe; then true; fi',
  'set +e; false && kill $$; [ $? = 1 ] || exit 1; ! true; echo "$(false)"',
  '! grep -q other app.js',
  '! sh failing.sh',
  '! (exit 2)',
  '! grep other app.js | grep -v allowed',
  '! echo app.js | xargs grep -l other',
  'seq 200000 | grep -q 1',
  '[ "$(seq 200000 | head -1)" = 1 ]',
  'yes | head -1',
  'test -z "$(grep other app.js)"',
  'test -z "$(ls absent 2>/dev/null)"',
  'echo "$(false || true) $(<app.js) $((1 && 0))"',
  'out=$(false) || true',
  'case a in a|b) true && true;; esac',
  'check() { ! false; }; export -f check; bash -c check',
  'echo \'! true && $(false)\' "a && b" # ! true',
])('%j lets a gate go on', async (command) => {
  const [exit, log] = await shellsIn(FILES)(`${command}\necho went on`);
  expect([exit, log]).toEqual([0, expect.stringMatching(/went on\n$/)]);
});

test('a failure keeps its exit code and its line, and a script keeps its own options', async () => {
  const run = shellsIn({ ...FILES, 'lax.sh': 'false | true\nfalse\necho lax' });
  expect(await run('sh failing.sh && true\ntrue')).toEqual([3, 'X\n']);
  expect(await run('! false\nno-such-program')).toEqual([127, expect.stringContaining('line 2')]);
  expect(await run('bash lax.sh')).toEqual([0, 'lax\n']);
});

test('/dev/stderr and /dev/stdout can be opened, and lose nothing', async () => {
  const command = 'echo a; echo b > /dev/stderr; echo c | tee /dev/stderr; echo d > /dev/stdout; seq 50000';
  const [exit, log] = await shellsIn()(command);
  expect([exit, log.slice(0, 12), log.slice(-6)]).toEqual([0, 'a\nb\nc\nc\nd\n1\n', '50000\n']);
});

test("no start-up file or option of the user's reaches a command, or a bash that it starts", async () => {
  const files = { '../home/.bashrc': 'export RC=read; echo rc', 'inner.sh': 'echo "[$RC]"' };
  const run = shellsIn(files, ({ home }) => ({
    BASH_ENV: `${home}/.bashrc`,
    SHELLOPTS: 'noexec',
    SSH_CLIENT: '127.0.0.1 1 22',
  }));
  expect(await run('echo "[$RC]"; bash inner.sh; bash -c \'echo "[$RC]"\'')).toEqual([0, '[]\n[]\n[]\n']);
});

test("a git hook's variables are cleared, and the user's own git settings stay", async () => {
  const run = shellsIn({ 'other/code': 'FORBIDDEN\n' }, (box) => {
    box.initRepos('hooked', 'other');
    const local = box.git('hooked', 'rev-parse', '--local-env-vars').split('\n');
    const own = { GIT_CONFIG_COUNT: '1', GIT_CONFIG_KEY_0: 'my.key', GIT_CONFIG_VALUE_0: 'mine' };
    return { ...Object.fromEntries(local.map((name) => [name, box.path('hooked/.git')])), ...own };
  });
  expect(await run('! git grep -q FORBIDDEN', 'other')).toEqual([1, '']);
  expect(await run('env | grep hooked/ || git config my.key', 'other')).toEqual([0, 'mine\n']);
});
