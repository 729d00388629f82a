import path from 'node:path';
import { Sandbox } from './sandbox';
import { startServer } from './server';

export const TEAM_LAYER = '_workspaces/shop/default';

const DESCRIPTOR = `repos:
  lib: { path: lib, impacts: [api] }
  api: { path: api, impacts: [web] }
  web: { path: web }
backlog:
  - { type: tasks, file: packs/board.yaml }
`;

/** A collection's files, by their path in it. Laptops clone it as `packs`. */
export const TEAM_FILES = {
  [`${TEAM_LAYER}/workspace.yaml`]: DESCRIPTOR,
  [`${TEAM_LAYER}/choices.yaml`]: 'values:\n  gate_level: build\n  tracker_writes: allow\n',
  [`${TEAM_LAYER}/config/gates.yaml`]: 'gates:\n  - { id: unit, from_level: static, per_repo: "true" }\n',
  'board.yaml':
    'tasks:\n  - { id: T-1, title: Refunds, repos: [lib] }\n  - { id: T-2, title: Receipts, repos: [web] }\n',
};

/**
 * A team server's host, with a home of its own: a bare remote of the collection, and the server's clone of it.
 * Nothing runs yet. `callIn(host.box, operation, input, host.where)` calls an operation as the server would, and
 * `host.box.deck(args, host.where)` runs an admin's command. Call `host.remove()` at the end.
 */
export function teamHost({ files = {}, vars = {} } = {}) {
  const box = new Sandbox();
  const [remote, clone, state, editor] = ['remote.git', 'collection', 'state', 'editor'].map((name) => box.path(name));
  box.git('.', 'init', '-q', '--bare', remote);
  box.git('.', 'clone', '-q', remote, editor);
  box.commit(editor, 'Start the collection', { ...TEAM_FILES, ...files });
  box.git(editor, 'push', '-q', 'origin', 'main');
  box.git('.', 'clone', '-q', remote, clone);
  return {
    box,
    remote,
    clone,
    state,
    where: { vars: { DECK_COLLECTION: clone, DECK_WORKSPACE: 'shop', DECK_STATE: state, ...vars } },
    /** Somebody pushes to the collection. The server has it after its next fetch. */
    push(changed, message = 'Edit the collection') {
      box.git(editor, 'pull', '-q', '--rebase');
      const sha = box.commit(editor, message, changed);
      box.git(editor, 'push', '-q');
      return sha;
    },
    /** A laptop or CI job with its own home, and the collection cloned as `packs`. It has no product checkouts yet. */
    laptop() {
      const laptop = new Sandbox({
        '.deck/machine.yaml': `descriptor: ${path.join('packs', TEAM_LAYER, 'workspace.yaml')}\n`,
        '.deck/toggles.yaml': '',
      });
      laptop.git('.', 'clone', '-q', remote, 'packs');
      return laptop;
    },
    remove: () => box.remove(),
  };
}

/**
 * `teamHost` with the built server running on it: `url`, `link`, `newLink()`, `token(role)`, `output` and `stop()` are
 * those of `startServer`. `restart()` brings it back on the same port. Call `await team.close()` at the end.
 */
export async function startTeam({ args = [], ...options } = {}) {
  const host = teamHost(options);
  const serve = (port) => startServer(host.box, { args: ['serve', '--port', port, ...args], ...host.where });
  const team = {
    ...host,
    ...(await serve('0')),
    async restart(signal = 'SIGKILL') {
      await team.stop(signal);
      Object.assign(team, await serve(new URL(team.url).port));
    },
    async close() {
      await team.stop();
      host.remove();
    },
  };
  return team;
}
