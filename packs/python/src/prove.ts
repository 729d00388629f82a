import { existsSync, readFileSync, realpathSync } from 'node:fs';
import path from 'node:path';
import { globSync } from 'tinyglobby';
import * as z from 'zod';
import type { RootRequest } from '@/lib/engine/ecosystems/protocol';
import { askTool, Failure } from '@/packs/support/script';
import { type Distribution, distributionsIn, Environment, sitesOf } from './environment';
import { readIfThere } from './project';
import { readText } from './requirements';
import { type Wheel, wheelOf } from './wheels';

/** Prints where each module would be loaded from by a program in each folder. It imports none of them. */
const LOCATE = `
import json, os, sys
from importlib.machinery import PathFinder
from importlib.util import find_spec

def origin(name):
    top, *inner = name.split(".")
    spec = find_spec(top)
    for at, part in enumerate(inner):
        # An __init__.py that declares a namespace adds these when it runs.
        more = [os.path.join(place, top, *inner[:at]) for place in sys.path]
        spec = spec and PathFinder.find_spec(part, [*(spec.submodule_search_locations or []), *more])
    return spec and spec.origin or ""

folders, names = json.loads(sys.argv[1])
found = []
for folder in folders:
    sys.path.insert(0, folder)
    found += [[name, origin(name)] for name in names]
    del sys.path[0]
print(json.dumps(found))
`;

const DECLARES_NAMESPACE = /\b(?:extend_path|declare_namespace)\(/;

export function prove({ packages, links, store }: RootRequest): { proofs: Record<string, string> } {
  const env = new Environment(process.cwd(), store);
  const wheels = links.map((link) => ({ ...wheelOf(link), files: filesOf(wheelOf(link)) }));
  const [own = ''] = sitesOf(env.dir);
  const others = env.others();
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
  const isNamespace = (file: string, source: string): boolean =>
    path.basename(file) === '__init__.py' && DECLARES_NAMESPACE.test(readFileSync(source, 'utf8'));
  const code = new Set([...files].filter((entry) => !isNamespace(...entry)).map(([file]) => file));
  const modules = [...code]
    .filter((file) => /^[\w/]+(?:\.py|\.(?:[\w-]+\.)?so)$/.test(file))
    .map((file) => {
      const parts = file.replace(/\..*/, '').split('/');
      const top = parts.findIndex((_, at) => code.has([...parts.slice(0, at + 1), '__init__.py'].join('/')));
      return parts.slice(0, top < 0 ? undefined : top + 1).join('.');
    });
  // Wheels often ship these by mistake, and the consumer has its own.
  return [...new Set(modules)].filter((name) => !/^(?:tests?|docs|examples|scripts|conftest|setup)(?:\.|$)/.test(name));
}

const recordOf = ({ info }: Distribution): string[] =>
  readIfThere(path.join(info, 'RECORD'), readText)?.match(/^[^,"\n]+(?=,)/gm) ?? [];

/** False where a `site-packages` has no copy of it. Fails where it has another. */
function holds(site: string, { name, link, files }: Wheel & { files: Map<string, string> }, where: string): boolean {
  const all = distributionsIn(site);
  const copies = all.filter((each) => each.name === name || each.name === link.name);
  // Several wheels may ship a changelog, a tests/__init__.py or that of a namespace, and the last one wins.
  const isShared = (file: string): boolean =>
    !modulesOf(files).some((module) => file.replaceAll('/', '.').startsWith(`${module}.`)) &&
    all.some((each) => !copies.includes(each) && recordOf(each).includes(file));
  const differs = ([file, source]: [string, string]): boolean =>
    !existsSync(path.join(site, file)) || !readFileSync(path.join(site, file)).equals(readFileSync(source));
  for (const copy of copies) {
    const { version } = copy;
    const other =
      [...files].filter(differs).find(([file]) => !isShared(file))?.[0] ??
      recordOf(copy).find((file) => /^[^.].*\.(?:py|so)$/.test(file) && !files.has(file));
    if (other) throw new Failure(`${where} has ${link.name} ${version}, whose ${other} is not that of the change`);
  }
  return copies.length > 0;
}
