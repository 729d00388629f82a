import { spawnSync } from 'node:child_process';
import type { Environment } from '@/lib/system/environment';
import { slug } from '@/lib/system/names';

/** Names this terminal or agent session. It is the default task. */
export function sessionId(env: Environment): string {
  return slug(env.vars.DECK_SESSION || tmuxWindow(env) || env.vars.CLAUDE_SESSION_ID || 'default');
}

/** The session that a claim belongs to. Agents can share a tmux window, so an agent's own id comes before that. */
export function claimingSession({ vars }: Environment, session: string): string {
  return vars.DECK_SESSION ? session : slug(vars.CLAUDE_CODE_SESSION_ID || vars.CLAUDE_SESSION_ID || session);
}

function tmuxWindow({ vars }: Environment): string | null {
  if (!vars.TMUX) return null;
  const pane = vars.TMUX_PANE ? ['-t', vars.TMUX_PANE] : [];
  const { status, stdout } = spawnSync('tmux', ['display-message', '-p', ...pane, '#S:#I'], {
    env: vars as NodeJS.ProcessEnv,
    encoding: 'utf8',
    timeout: 2000,
  });
  return status === 0 && stdout.trim() ? `tmux-${stdout.trim()}` : null;
}
