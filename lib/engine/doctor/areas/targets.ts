import { execFile } from 'node:child_process';
import pMap from 'p-map';
import { type Area, leaveToLaptops, workspaceOf } from '@/lib/engine/doctor/area';
import { Toggles, toggleContextOf } from '@/lib/engine/toggles/resolve';
import type { Environment } from '@/lib/system/environment';
import { isOnPath } from '@/lib/system/environment';
import { plural } from '@/lib/system/words';

const LEVELS_WITHOUT_HOST = ['static', 'build'];
const SSH_OPTIONS = ['-o', 'BatchMode=yes', '-o', 'ConnectTimeout=5'];
const SSH_TIMEOUT_MS = 15_000;

export const targets: Area = {
  id: 'targets',
  title: 'Targets',
  async check(exam) {
    const { knowledge, net, report } = exam;
    const { env, targets: declared, machine, descriptor, overlaid, hosted } = workspaceOf(exam);
    const summary = `${plural(declared.length, 'target')} declared`;
    if (hosted) {
      leaveToLaptops(exam, "each machine's targets");
      return summary;
    }
    if (declared.length === 0) {
      const level = new Toggles(knowledge, toggleContextOf(knowledge)).get('gate_level', null).value;
      if (LEVELS_WITHOUT_HOST.includes(level)) return `none, and the level ${level} needs none`;
      report('warning', {
        message: `No target is declared, so at the level ${level} no gate can use a host.`,
        next: 'Add "targets: [{ host: NAME }]" to this file. The levels static and build need none.',
        source: { file: machine.file },
      });
      return summary;
    }
    if (!net || !isOnPath('ssh', env)) {
      const next = net ? 'Install ssh, which is not on PATH.' : 'Run "deck doctor --net" in a terminal.';
      report('not_tested', { message: 'SSH to the targets was not tried.', next });
      return summary;
    }
    const names = declared.map(({ alias, host }) => alias ?? host);
    const failures = await pMap(names, (name) => sshFailure(name, env), { concurrency: 8 });
    for (const [index, failure] of failures.entries()) {
      if (failure === null) continue;
      report('warning', {
        message: `SSH to ${names[index]} does not work without a prompt (${failure}).`,
        next: 'Check that the host is up, that its key is known, and that it accepts yours.',
        source: (overlaid.includes('targets') ? machine : descriptor).sourceOf(['targets', index]),
      });
    }
    return `${summary}, ${failures.filter((failure) => failure === null).length} reached over SSH`;
  },
};

function sshFailure(name: string, { vars }: Environment): Promise<string | null> {
  const options = { env: vars as NodeJS.ProcessEnv, timeout: SSH_TIMEOUT_MS };
  return new Promise((resolve) => {
    // After `--`, a name from a file cannot pass for an option.
    const child = execFile('ssh', [...SSH_OPTIONS, '--', name, 'true'], options, (error, _, stderr) => {
      if (child.killed) return resolve(`no answer in ${SSH_TIMEOUT_MS / 1000} seconds`);
      resolve(error && (stderr.trim().split('\n').at(-1) || `exit ${error.code}`));
    });
    child.stdin?.end();
  });
}
