// Python's programs, as the gates of a root see them.
import { readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { quote } from 'shlex';
import { type RootRequest, rootRequestSchema } from '@/lib/engine/ecosystems/protocol';
import { findProgram } from '@/packs/support/stand-ins';
import { Environment } from './environment';
import { installUnlocked } from './install';
import { FOR_UV_RUN, installWheels } from './link';
import { normalise } from './requirements';
import { type Asked, selectAll } from './selection';
import { wheelOf } from './wheels';

const MAKES_ENVIRONMENT = `'uv venv '*|'virtualenv '*|python*' -m venv '*|python*' -m virtualenv '*`;

export function addStandIns(env: Environment, request: RootRequest): void {
  const file = env.write('request.json', JSON.stringify(request));
  const call = (...args: string[]): string =>
    [process.execPath, path.resolve(process.argv[1] ?? ''), ...args].map(quote).join(' ');
  const add = `${call('add', env.root, file)} "$@" >&2`;
  const held = path.join(env.store, FOR_UV_RUN);
  const holdLinks = `case "$*" in 'run '*--with*) [ ! -f ${quote(held)} ] || { shift; set -- run --with-requirements ${quote(pathToFileURL(held).href)} "$@"; } ;; esac`;
  const installs = new Map([
    ['uv', `sync) exec ${add} ;;\nrun) case "$*" in *--extra*|*--group*|*--all-*) ${add} || exit ;; esac ;;`],
    ['poetry', `install|sync) exec ${add} ;;`],
  ]);
  const bin = path.dirname(env.python);
  const own = readdirSync(bin).filter((name) => !/^(?:de)?activate/i.test(name));
  for (const name of new Set([...own, 'uv', 'poetry', 'virtualenv', 'tox', 'nox', 'hatch', 'pdm'])) {
    const program = own.includes(name) ? path.join(bin, name) : findProgram(name);
    const cases = installs.has(name) && env.holdsBack(name, request) ? installs.get(name) : '';
    if (!program) continue;
    const run = `${quote(program)} "$@"`;
    const lines = [
      `case "$1" in ${cases} esac`,
      `case "${name} $* " in ${MAKES_ENVIRONMENT}) ${run} || exit; exec ${call('guard', env.root, env.store)} ;; esac`,
      ...(name === 'uv' ? [holdLinks] : []),
    ];
    env.standIns.add(name, [...lines, `exec ${run}`].join('\n'));
  }
  for (const name of ['pip', 'pip3']) env.standIns.add(name, `exec ${quote(env.python)} -m pip "$@"`);
}

/** For the environment that a gate has just made. */
export function guardOthers([root = '', store = '']: readonly string[]): void {
  const env = new Environment(root, store);
  env.addGuard(env.others());
}

/** Installs the extras and groups that a gate's call of uv or Poetry names, and keeps the links. */
export function addParts([root = '', file = '', ...args]: readonly string[]): void {
  const request = rootRequestSchema.parse(JSON.parse(readFileSync(file, 'utf8')));
  const words = args.flatMap((arg) => arg.split(/=(.*)/, 2));
  const flags = { extra: /^(?:--extras?|-E)$/, group: /^--(?:(?:only-)?group|with|only)$/ };
  const asked: Asked = (kind, part) =>
    words.includes(`--all-${kind}s`) ||
    words.some((word, at) => flags[kind].test(word) && words[at + 1]?.split(/[ ,]/).map(normalise).includes(part));
  const env = new Environment(root, request.store);
  const selected = selectAll(root, request, asked);
  if (JSON.stringify(selected) === JSON.stringify(selectAll(root, request))) return;
  installUnlocked(
    env,
    selected,
    request.links.map(({ name }) => name),
  );
  // A unit's own `prepare` runs before the upstreams are built.
  const built = request.links.filter(({ out }) => readdirSync(out).length > 0);
  if (built.length > 0) installWheels(env, selected, built.map(wheelOf));
}
