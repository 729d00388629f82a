import { expect, onTestFinished, test } from 'vitest';
import { Sandbox } from '@/e2e/support/sandbox';
import { Shells } from './shell';

function shellsIn(files = {}) {
  const box = new Sandbox(files);
  const shells = new Shells({ ...box.vars, KEPT: 'kept' });
  onTestFinished(() => {
    shells.close();
    box.remove();
  });
  let count = 0;
  return async (command, cwd = '.') => {
    const logFile = box.path(`logs/${count++}`);
    const job = { command, cwd: box.path(cwd), setting: `N=${count} "$x"`, timeoutSeconds: 30, logFile, secrets: [] };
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
  expect(await run('exec 2>/dev/null; for fd in {3..40}; do (exec >&$fd) && echo $fd; done; true')).toEqual([0, '']);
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
