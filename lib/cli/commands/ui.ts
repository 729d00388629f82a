import { spawnSync } from 'node:child_process';
import path from 'node:path';
import { type Command, Option } from 'commander';
import { join, quote } from 'shlex';
import { example } from '@/lib/cli/define';
import type { JsonFlag, Terminal } from '@/lib/cli/terminal';
import type { Knowledge } from '@/lib/engine/knowledge';
import { type Environment, isOnPath } from '@/lib/system/environment';
import { DeckError } from '@/lib/system/errors';
import { slug } from '@/lib/system/names';
import { selfCommand } from '@/lib/system/package';

interface UiFlags extends JsonFlag {
  width: number;
  popup?: boolean;
  agent: boolean;
  agentCmd: string;
  session?: string;
  detach?: boolean;
  dryRun?: boolean;
}

export function register(program: Command, terminal: Terminal): void {
  program
    .command('ui')
    .description('open the console beside your agent, in tmux')
    .option('--width <percent>', `the console's share, ${WIDTH.least} to ${WIDTH.most}`, Number, WIDTH.usual)
    .addOption(new Option('--popup', 'inside tmux: a popup in place of a pane').conflicts(['session', 'detach']))
    .option('--no-agent', 'a new session gets the console alone')
    .option('--agent-cmd <command>', 'what a new session starts beside the console', 'claude')
    .option('--session <name>', "the tmux session (default: deck- and the root's name)")
    .option('--detach', 'make the session, and stay outside it')
    .option('--dry-run', 'print the tmux commands')
    .option('--json', 'print JSON')
    .addHelpText('after', example('deck ui', 'deck ui --agent-cmd codex --width 30'))
    .action((flags: UiFlags) => {
      const { env, knowledge } = terminal.context;
      const { width, session, popup = false, detach = false } = flags;
      const agent = flags.agent ? flags.agentCmd : null;
      const plan = planUi(knowledge, { width, session, popup, detach, agent, console: [...selfCommand(), 'console'] });
      if (flags.dryRun) return terminal.report(flags, plan, () => plan.commands.map((args) => join(['tmux', ...args])));
      if (plan.attaches && !process.stdin.isTTY) {
        throw new DeckError('refused', 'There is no terminal here to attach.', 'Add --detach, and attach from one.');
      }
      applyUi(plan, env);
      terminal.report(flags, plan, () => (popup ? [] : render(plan, detach)));
    });
}

function render({ session, reused }: UiPlan, detached: boolean): string[] {
  if (session === null) return ['The console is beside this pane. Start your agent here: both share one deck session.'];
  if (!detached) return [];
  return [
    `The tmux session ${session} ${reused ? 'was running already' : 'has started'}. Enter it with: tmux attach -t ${quote(session)}`,
  ];
}

const WIDTH = { usual: 40, least: 15, most: 80 };
/** A session's option that names its workspace, since two roots may share a name. */
const ROOT_OPTION = '@deck-root';
/** A running tmux server has its own environment. No token is among these, because other users can read arguments. */
const CARRIED = ['SCOPE', 'DESCRIPTOR', 'HOME_STATE', 'PACKS', 'PACKS_ROOT', 'SESSION', 'SERVER', 'USER'];

interface UiRequest {
  width: number;
  popup: boolean;
  /** A shell command; null for none. */
  agent: string | null;
  session: string | undefined;
  detach: boolean;
  /** The command that starts the console. */
  console: readonly string[];
}

interface UiPlan {
  /** Null in the current window. */
  session: string | null;
  reused: boolean;
  /** The arguments of each call of tmux. */
  commands: string[][];
  /** The last of them takes over the terminal. */
  attaches: boolean;
}

function planUi(knowledge: Knowledge, request: UiRequest): UiPlan {
  const { env } = knowledge;
  const { root } = knowledge.workspace;
  const { width, popup, agent, detach } = request;
  if (!(Number.isInteger(width) && width >= WIDTH.least && width <= WIDTH.most)) {
    const next = `Give the console's share of the window, from ${WIDTH.least} to ${WIDTH.most} percent.`;
    throw new DeckError('invalid_input', 'This width cannot be used.', next);
  }
  if (!isOnPath('tmux', env)) {
    throw new DeckError(
      'unavailable',
      'tmux is not on PATH.',
      'Install it, or run "deck console" in a second terminal.',
    );
  }
  if (popup && !env.vars.TMUX) throw new DeckError('refused', 'A popup opens only inside tmux.', 'Leave out --popup.');

  const carried = CARRIED.map((name) => `DECK_${name}`).flatMap((name) =>
    env.vars[name] ? `${name}=${env.vars[name]}` : [],
  );
  const run = (...command: string[]): string[] => ['env', `DECK_ROOT=${root}`, ...carried, ...command];
  const cwd = env.cwd.replaceAll('#', '##');
  const split = (target: string[], ...flags: string[]): string[] => [
    ...['split-window', '-h', ...flags, ...target, '-l', `${width}%`, '-c', cwd],
    ...run(...request.console),
  ];
  // tmux reads a closing ";" as the end of its command.
  const escaped = (commands: string[][]): string[][] =>
    commands.map((args) => args.map((arg) => arg.replace(/;$/, '\\;')));

  if (popup || (env.vars.TMUX && request.session === undefined && !detach)) {
    const pane = env.vars.TMUX_PANE ? ['-t', env.vars.TMUX_PANE] : [];
    // A popup is no pane, so it could not find the window's session by itself.
    const inPopup = run(`DECK_SESSION=${knowledge.session}`, ...request.console);
    const command = popup
      ? ['display-popup', '-E', ...pane, '-w', `${width}%`, '-h', '80%', '-d', cwd, ...inPopup]
      : split(pane);
    return { session: null, reused: false, commands: escaped([command]), attaches: false };
  }

  const session = slug(request.session || `deck-${path.basename(root)}`);
  const window = ['-t', `=${session}:`];
  const reused = hasSession(env, session, root);
  if (!reused && agent !== null) requireAgent(agent, env);
  const create = [
    [
      'new-session',
      '-d',
      '-s',
      session,
      '-c',
      cwd,
      ...(agent === null ? run(...request.console) : run('sh', '-c', agent)),
    ],
    ['set-option', ...window, ROOT_OPTION, root],
    ...(agent === null ? [] : [split(window, '-d')]),
  ];
  // As one call, so that an agent which ends at once cannot take the session with it.
  const first = reused ? [] : [escaped(create).flatMap((args, index) => (index === 0 ? args : [';', ...args]))];
  const enter = detach ? [] : [[env.vars.TMUX ? 'switch-client' : 'attach-session', '-t', `=${session}`]];
  return { session, reused, commands: [...first, ...enter], attaches: !detach && !env.vars.TMUX };
}

function hasSession({ vars }: Environment, session: string, root: string): boolean {
  const ask = (...args: string[]): { status: number | null; stdout: string } =>
    spawnSync('tmux', ['-u', ...args], { env: vars as NodeJS.ProcessEnv, encoding: 'utf8' });
  if (ask('has-session', '-t', `=${session}`).status !== 0) return false;
  const owner = ask('show-options', '-qv', '-t', `=${session}:`, ROOT_OPTION).stdout.replace(/\n$/, '');
  if (!owner || owner === root) return true;
  throw new DeckError('conflict', `The tmux session ${session} belongs to ${owner}.`, 'Name another with --session.');
}

/** Its pane would close before anyone could read why. */
function requireAgent(command: string, env: Environment): void {
  const program = /^\s*([\w.-]+)(?:\s+[\w\s.,/=-]*)?$/.exec(command)?.[1];
  if (!program || program === 'exec' || isOnPath(program, env)) return;
  const next = 'Name yours with --agent-cmd, or add --no-agent.';
  throw new DeckError('not_found', `The agent "${program}" is not on PATH.`, next);
}

function applyUi({ commands, attaches }: UiPlan, { vars }: Environment): void {
  for (const args of commands) {
    const stream = attaches && args === commands.at(-1) ? 'inherit' : 'ignore';
    const { status, stderr } = spawnSync('tmux', args, {
      env: vars as NodeJS.ProcessEnv,
      encoding: 'utf8',
      stdio: [stream, stream, 'pipe'],
    });
    if (status === 0) continue;
    const next = 'deck needs tmux 3.2 or later. --dry-run shows its commands.';
    throw new DeckError('unavailable', `tmux failed: ${stderr?.trim() || `exit ${status}`}.`, next);
  }
}
