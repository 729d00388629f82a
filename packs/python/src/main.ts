import type { RootRequest, StepAnswer } from '@/lib/engine/ecosystems/protocol';
import { serve } from '@/packs/support/script';
import { Environment } from './environment';
import { installAll, reinstallFolders } from './install';
import { link } from './link';
import { prove } from './prove';
import { read } from './read';
import { addParts, addStandIns } from './stand-ins';
import { build } from './wheels';

function prepare(request: RootRequest): Partial<StepAnswer> {
  const env = new Environment(process.cwd(), request.store);
  env.create();
  installAll(env, request);
  addStandIns(env, request);
  return { path: env.path, vars: env.activate(request) };
}

function refresh(request: RootRequest): undefined {
  reinstallFolders(new Environment(process.cwd(), request.store), request);
}

// Not a step: the stand-ins for uv and Poetry call it during a gate.
if (process.argv[2] === 'add') addParts(process.argv.slice(3));
else void serve({ read: ({ files }) => read('.', files), prepare, refresh, build, link, prove });
