import { spawnSync } from 'node:child_process';
import type { Actor } from '@/lib/operations/roles';
import type { Environment } from '@/lib/system/environment';

/** Whoever can run the CLI on this machine owns its records. The name costs a process, so it is found on first use. */
export function localOwner(env: Environment): Actor {
  let name: string | undefined;
  return {
    role: 'admin',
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
