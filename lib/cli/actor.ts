import { spawnSync } from 'node:child_process';
import { detectAgent } from 'std-env';
import { GUIDED_SETUP_SOURCE } from '@/lib/engine/workspace/selection';
import type { Context } from '@/lib/operations/context';
import { holdsDemo } from '@/lib/operations/demo/folder';
import type { Actor } from '@/lib/operations/roles';
import type { Environment } from '@/lib/system/environment';
import { DeckError, isDeckError } from '@/lib/system/errors';

/** These write files that the agent could write itself, and the verdict holds such edits against the team's policy. */
const SETUP_OPERATIONS = new Set([
  'workspace.setup',
  'workspace.init',
  'workspace.import',
  'workspace.discover',
  'toggles.get',
  'ask.export',
  'login.start',
  'pack.new',
  'pack.add',
  'pack.update',
  'pack.adopt',
  'schema.write',
  'edges.add',
  'edges.preview',
  'scope.select',
  'scope.new',
  'scope.add_repos',
]);

/** Who runs the CLI: this machine's owner, or their coding agent where the environment shows one. */
export const localActor = (env: Environment): Actor => machineOwner(env, detectAgent().name ? 'agent' : 'admin');

export function actorFor(operation: string, { actor, env, knowledge }: Context): Actor {
  if (actor.role !== 'agent') return actor;
  if (SETUP_OPERATIONS.has(operation)) return Object.assign(machineOwner(env, 'admin'), { isAgent: true });
  // A demo holds nobody's decisions, and nor does a folder that is new to deck.
  const isForShow =
    operation === 'demo.make' ||
    (operation === 'account.sign_in_link' &&
      (knowledge.location.source === GUIDED_SETUP_SOURCE || holdsDemo(knowledge.location.root)));
  return isForShow ? machineOwner(env, 'admin') : actor;
}

/** Somebody who works alone has no lead to ask, and no reason to expect a role. */
export function explainRole(error: unknown, { role }: Actor): unknown {
  if (role !== 'agent' || !isDeckError(error) || error.code !== 'forbidden') return error;
  const why = `The environment shows that a coding agent (${detectAgent().name}) runs this command, so it has the role "agent".`;
  const next = 'A person runs it in a terminal of their own, or does it in the dashboard ("deck serve").';
  return new DeckError('forbidden', `${error.message} ${why}`, next, error.source);
}

/** The name costs a process, so it is found on first use. */
function machineOwner(env: Environment, role: Actor['role']): Actor {
  let name: string | undefined;
  return {
    role,
    get name() {
      name ??= env.vars.DECK_USER || gitUser(env) || env.vars.USER || 'owner';
      return name;
    },
  };
}

function gitUser(env: Environment): string | undefined {
  const options = { cwd: env.cwd, env: env.vars as NodeJS.ProcessEnv, encoding: 'utf8' } as const;
  return spawnSync('git', ['config', 'user.name'], options).stdout?.trim();
}
