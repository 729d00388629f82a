import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, mkdirSync, openSync, writeFileSync } from 'node:fs';
import { constants } from 'node:os';
import path from 'node:path';
import { createInterface } from 'node:readline';
import type { Readable } from 'node:stream';
import { quote } from 'shlex';
import type { Variables } from './environment';
import { DeckError } from './errors';
import { StreamMask } from './mask';
import { killGroup } from './processes';
import { strictScript } from './shell-strict';

interface ShellJob extends Launch {
  timeoutSeconds: number;
  /** Its output is added to the end. */
  logFile: string;
  secrets: readonly string[];
  signal?: AbortSignal | undefined;
}

interface ShellOutcome {
  exit: number;
  ended: 'by itself' | 'timeout' | 'interrupt';
  seconds: number;
}

const TIMEOUT_EXIT = 124;
const GRACE_MS = 2000;
const LONGEST_TIMER_MS = 2 ** 31 - 1;

/** Runs commands in one environment, any number at a time. Close it after the last. */
export class ShellPool {
  private readonly idle: Launcher[] = [];

  constructor(private readonly vars: Variables) {}

  /** Runs a command in a process group of its own, streams its masked output to a file, and leaves none of the group behind. */
  async run(job: ShellJob): Promise<ShellOutcome> {
    mkdirSync(path.dirname(job.logFile), { recursive: true });
    const log = openSync(job.logFile, 'a');
    let launcher: Launcher | undefined;
    try {
      launcher = this.idle.pop();
      if (!launcher || launcher.isSpent) {
        launcher?.close();
        launcher = new Launcher(this.vars);
      }
      const outcome = await runAndLog(launcher, job, log);
      this.idle.push(launcher);
      launcher = undefined;
      return outcome;
    } finally {
      launcher?.close();
      closeSync(log);
    }
  }

  close(): void {
    for (const launcher of this.idle.splice(0)) launcher.close();
  }
}

async function runAndLog(launcher: Launcher, job: ShellJob, log: number): Promise<ShellOutcome> {
  const started = performance.now();
  const child = await launcher.launch({ ...job, command: strictScript(job.command) });
  const signalGroup = (signal: NodeJS.Signals): void => killGroup(child.pid, signal);

  let ended: ShellOutcome['ended'] = 'by itself';
  let killTimer: NodeJS.Timeout | undefined;
  const stop = (why: ShellOutcome['ended']): void => {
    if (killTimer) return;
    ended = why;
    signalGroup('SIGTERM');
    killTimer = setTimeout(() => signalGroup('SIGKILL'), GRACE_MS);
  };
  const onAbort = (): void => stop('interrupt');
  const timer = setTimeout(() => stop('timeout'), Math.min(job.timeoutSeconds * 1000, LONGEST_TIMER_MS));
  job.signal?.addEventListener('abort', onAbort);
  if (job.signal?.aborted) onAbort();

  const mask = new StreamMask(job.secrets);
  let writeError: unknown;
  child.output.on('data', (chunk: Buffer) => {
    try {
      writeFileSync(log, mask.push(chunk));
    } catch (error) {
      writeError ??= error;
      signalGroup('SIGKILL');
    }
  });
  let drainTimer: NodeJS.Timeout | undefined;

  try {
    const exit = await child.exit;
    const seconds = Math.round(performance.now() - started) / 1000;
    clearTimeout(timer);
    job.signal?.removeEventListener('abort', onAbort);
    signalGroup('SIGKILL');
    // A child that left the group may hold the pipe open for ever.
    if (!child.output.closed) {
      drainTimer = setTimeout(() => child.output.destroy(), GRACE_MS);
      await new Promise((resolve) => child.output.on('close', resolve));
    }
    if (writeError) throw writeError;
    writeFileSync(log, mask.flush());
    return { exit: (ended as ShellOutcome['ended']) === 'timeout' ? TIMEOUT_EXIT : exit, ended, seconds };
  } finally {
    clearTimeout(timer);
    clearTimeout(killTimer);
    job.signal?.removeEventListener('abort', onAbort);
    clearTimeout(drainTimer);
  }
}

interface Launch {
  command: string;
  cwd: string;
  /** Variables for this command alone. */
  vars: Readonly<Record<string, string>>;
}

interface Launched {
  /** Also the id of its process group. */
  pid: number;
  /** Its stdout and stderr, in their order. */
  output: Readable;
  exit: Promise<number>;
}

const LIFELINE = 3;
/** Each command gets a descriptor of its own, so that a child which escapes cannot write into a later log. */
const OUTPUTS = Array.from({ length: 32 }, (_, index) => LIFELINE + 1 + index);
const CLOSED = OUTPUTS.map((fd) => `${fd}>&-`).join(' ');
const PIPE = LIFELINE + 1 + OUTPUTS.length;
const KILLED = 128 + constants.signals.SIGKILL;

// Descriptor 3 carries the replies, and closes when deck dies: so even a SIGKILL of deck leaves nothing running.
// `set -m` gives a command a process group of its own.
// Node's descriptors are sockets, which cannot be opened as /dev/stderr, so the output goes through a pipe and `cat`.
const SCRIPT = `
set +e +u; unset TMOUT deck_busy
trap '[[ $deck_busy ]] && kill -KILL -- -$!' EXIT
trap exit TERM PIPE
{ read -r <&3; kill -TERM 0; } ${CLOSED} &
deck_read() { IFS= read -r -d '' "$1"; }
while deck_read deck_fd && deck_read deck_dir && deck_read deck_exports && deck_read deck_command; do
  exec ${PIPE}> >(PATH=$PATH:/usr/bin:/bin exec cat >&$deck_fd 3>&- ${CLOSED})
  deck_busy=1
  set -m
  ( set +m; eval "$deck_exports"; builtin cd -P -- "$deck_dir" && exec bash --norc -c "$deck_command" ) \\
    </dev/null >&${PIPE} 2>&1 3>&- ${PIPE}>&- ${CLOSED} &
  set +m
  eval "exec $deck_fd>&- ${PIPE}>&-"
  echo $! >&3
  wait $!
  deck_exit=$?
  kill -KILL -- -$!
  deck_busy=
  echo $deck_exit >&3
done`;

/** They make bash read a file or change its options, in a nested script too. */
const SHELL_START = /^(BASH_ENV|SHELLOPTS|BASHOPTS|POSIXLY_CORRECT)$/;
/** A git hook exports these for its own repository. git never sets GIT_CONFIG_COUNT, so that one is the user's and stays. */
const GIT_REPOSITORY =
  /^GIT_(DIR|COMMON_DIR|(IMPLICIT_)?WORK_TREE|(INDEX|GRAFT|SHALLOW)_FILE|OBJECT_DIRECTORY|ALTERNATE_OBJECT_DIRECTORIES|CONFIG(_PARAMETERS)?|NO_REPLACE_OBJECTS|REPLACE_REF_BASE|(INTERNAL_SUPER_)?PREFIX|QUARANTINE_PATH)$/;

function shellVariables(vars: Variables): Variables {
  const kept = Object.entries(vars).filter(([name]) => !SHELL_START.test(name) && !GIT_REPOSITORY.test(name));
  // Under ssh, a `bash -c` that takes itself for the outermost shell reads ~/.bashrc.
  return { ...Object.fromEntries(kept), SHLVL: '2' };
}

/** A small shell that starts commands, one at a time. Node forks all its memory to start one, which takes longer than a quick gate. */
class Launcher {
  private readonly shell: ChildProcess;
  private readonly replies: AsyncIterator<string>;
  private readonly ended: Promise<unknown>;
  private readonly unused = [...OUTPUTS];
  private hasEnded = false;

  constructor(vars: Variables) {
    this.shell = spawn('bash', ['--norc', '-c', SCRIPT], {
      cwd: '/',
      env: shellVariables(vars) as NodeJS.ProcessEnv,
      detached: true,
      stdio: ['pipe', 'ignore', 'ignore', 'pipe', ...OUTPUTS.map(() => 'pipe' as const)],
    });
    this.shell.stdin?.on('error', () => {});
    this.replies = createInterface(this.shell.stdio[LIFELINE] as Readable)[Symbol.asyncIterator]();
    this.ended = once(this.shell, 'exit').finally(() => {
      this.hasEnded = true;
    });
  }

  get isSpent(): boolean {
    return this.hasEnded || this.unused.length === 0;
  }

  async launch({ command, cwd, vars }: Launch): Promise<Launched> {
    const fd = this.unused.shift() ?? -1;
    const exports = Object.entries(vars).map(([name, value]) => `export ${quote(`${name}=${value}`)};`);
    const fields = [String(fd), cwd, exports.join(''), command];
    if (fields.some((field) => field.includes('\0')))
      throw new DeckError('invalid_input', 'A command holds a NUL character.', 'Remove it from the gate.');
    this.shell.stdin?.write(`${fields.join('\0')}\0`);
    const output = this.shell.stdio.at(fd) as Readable;
    const pid = await this.reply();
    if (pid === null)
      throw new DeckError(
        'unavailable',
        'bash ended before it started the command.',
        'Check that "bash -c true" works, and try again.',
      );
    return { pid, output, exit: this.reply().then((code) => code ?? KILLED) };
  }

  close(): void {
    for (const stream of this.shell.stdio) stream?.destroy();
  }

  /** Null when the shell has ended. */
  private async reply(): Promise<number | null> {
    const line = await Promise.race([this.replies.next(), this.ended.then(() => null)]);
    return line && /^\d+$/.test(line.value) ? Number(line.value) : null;
  }
}
