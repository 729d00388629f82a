import { existsSync, readFileSync, realpathSync } from 'node:fs';
import path from 'node:path';
import { globSync } from 'tinyglobby';
import * as z from 'zod';
import type { RootRequest } from '@/lib/engine/ecosystems/protocol';
import { askTool, Failure } from '@/packs/support/script';
import { distributionsIn, Environment, sitesOf } from './environment';
import { type Wheel, wheelOf } from './wheels';

/** Prints where each module would be loaded from by a program in each folder. It imports none of them. */
const LOCATE = `
import json, sys
from importlib.machinery import PathFinder
from importlib.util import find_spec

def origin(name):
    top, *inner = name.split(".")
    spec = find_spec(top)
    for part in inner:
        spec = spec and PathFinder.find_spec(part, list(spec.submodule_search_locations or []))
    return spec and spec.origin or ""

folders, names = json.loads(sys.argv[1])
found = []
for folder in folders:
    sys.path.insert(0, folder)
    found += [[name, origin(name)] for name in names]
    del sys.path[0]
print(json.dumps(found))
`;

const DEEPEST_ENVIRONMENT = 6;

export function prove({ packages, links, store }: RootRequest): { proofs: Record<string, string> } {
  const env = new Environment(process.cwd(), store);
  const wheels = links.map((link) => ({ ...wheelOf(link), files: filesOf(wheelOf(link)) }));
  const [own = ''] = sitesOf(env.dir);
  // Those that tox, nox or a gate itself has made.
  const options = { cwd: env.root, dot: true, deep: DEEPEST_ENVIRONMENT, followSymbolicLinks: false };
  const others = globSync('**/pyvenv.cfg', { ...options, ignore: ['**/{.git,node_modules}/**'] }).map(path.dirname);
  const proofs: Record<string, string> = {};
  for (const wheel of wheels) {
    const { name } = wheel.link;
    if (!holds(own, wheel, "the stage's environment")) throw new Failure(`${name} is no longer installed`);
    const also = others.filter((dir) => sitesOf(path.join(env.root, dir)).some((site) => holds(site, wheel, dir)));
    const where = ["the stage's environment", ...also].join(', ');
    proofs[name] = `each file of ${path.basename(wheel.file)} is installed in ${where}`;
  }

  const modules = new Map(wheels.flatMap((wheel) => modulesOf(wheel.files).map((module) => [module, wheel.link.name])));
  const question = JSON.stringify([packages.map(({ dir }) => dir), [...modules.keys()]]);
  const answer = askTool(env.python, ['-B', '-c', LOCATE, question], { cwd: store });
  for (const [module, origin] of z.array(z.tuple([z.string(), z.string()])).parse(JSON.parse(answer))) {
    if (existsSync(origin) && realpathSync(origin).startsWith(`${realpathSync(own)}/`)) continue;
    const place = origin ? path.relative(env.root, origin) : 'nowhere';
    throw new Failure(`Python loads ${module} from ${place}, and not from the linked ${modules.get(module)}`);
  }
  return { proofs };
}

/** The files that a wheel puts into `site-packages`, by their paths there. */
function filesOf({ unpacked }: Wheel): Map<string, string> {
  const names = globSync('**', { cwd: unpacked, dot: true, ignore: ['*.dist-info/**', '**/*.pyc'] });
  const placed = names.map((name): [string, string] => [
    name.replace(/^[^/]+\.data\/(?:pure|plat)lib\//, ''),
    path.join(unpacked, name),
  ]);
  return new Map(placed.filter(([name]) => !/^[^/]+\.data\//.test(name)));
}

/** The outermost packages and modules, which in a namespace package lie deeper. */
function modulesOf(files: Map<string, string>): string[] {
  const modules = [...files.keys()]
    .filter((file) => /^[\w/]+(?:\.py|\.(?:[\w-]+\.)?so)$/.test(file))
    .map((file) => {
      const parts = file.replace(/\..*/, '').split('/');
      const top = parts.findIndex((_, at) => files.has([...parts.slice(0, at + 1), '__init__.py'].join('/')));
      return parts.slice(0, top < 0 ? undefined : top + 1).join('.');
    });
  // Wheels often ship these by mistake, and the consumer has its own.
  return [...new Set(modules)].filter((name) => !/^(?:tests?|docs|examples|scripts|conftest|setup)(?:\.|$)/.test(name));
}

/** False where a `site-packages` has no copy of it. Fails where it has another. */
function holds(site: string, { name, link, files }: Wheel & { files: Map<string, string> }, where: string): boolean {
  const copies = distributionsIn(site).filter((each) => each.name === name || each.name === link.name);
  for (const { info, version } of copies) {
    const recorded = readFileSync(path.join(info, 'RECORD'), 'utf8').match(/^[^.,"\n][^,\n]*\.(?:py|so)(?=,)/gm) ?? [];
    const isSame = ([file, source]: [string, string]): boolean =>
      existsSync(path.join(site, file)) && readFileSync(path.join(site, file)).equals(readFileSync(source));
    const other = [...files].find((entry) => !isSame(entry))?.[0] ?? recorded.find((file) => !files.has(file));
    if (other) throw new Failure(`${where} has ${link.name} ${version}, whose ${other} is not that of the change`);
  }
  return copies.length > 0;
}
