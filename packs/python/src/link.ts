import { pathToFileURL } from 'node:url';
import type { RootRequest, StepAnswer } from '@/lib/engine/ecosystems/protocol';
import { Environment, reachedFrom, requiredBy } from './environment';
import { optionsOf, reinstallFolders } from './install';
import { lockedBelow } from './lockfile';
import { formatRequirement, type Requirement } from './requirements';
import { type Selected, selectAll } from './selection';
import { versionWithin } from './versions';
import { relabel, type Wheel, wheelOf } from './wheels';

/** In the store. `uv run` reads no variable for what it installs `--with`, so its stand-in passes this file. */
export const FOR_UV_RUN = 'with-linked.txt';

export function link(request: RootRequest): Partial<StepAnswer> {
  const env = new Environment(process.cwd(), request.store);
  const selected = selectAll(env.root, request);
  const wheels = request.links.map(wheelOf);
  const asked = installWheels(env, selected, wheels);
  removeDropped(env, selected, wheels);
  const declared = selected.flatMap(({ project }) => project.requirements);
  const vars = varsForInstallers(env, wheels, [...declared, ...asked]);
  if (declared.some(({ kind, name }) => kind === 'build' && wheels.some(({ link }) => link.name === name)))
    reinstallFolders(env, request, vars);
  return { vars: env.activate(request, vars) };
}

/** Installs them whatever versions the consumer pins, with what they need now. Returns all that is asked of them. */
export function installWheels(
  env: Environment,
  selected: readonly Selected[],
  wheels: readonly Wheel[],
): Requirement[] {
  const linked = wheels.flatMap(({ name, link }) => [name, link.name]);
  const installed = env.installed();
  const own = installed.filter(({ name, folder }) => folder && !linked.includes(name));
  const declared = selected.flatMap(({ requirements }) => requirements);
  const ownExtras = selected.map(({ project, extras }) => ({
    name: project.name ?? '',
    extras,
    range: '',
    marker: '',
  }));
  const consumers = [...declared, ...requiredBy(own, ownExtras)];
  const upstreams = requiredBy(wheels, consumers);
  const isOther = ({ name, folder }: Requirement): boolean =>
    Boolean(name) && !folder && !linked.includes(name) && !own.some((each) => each.name === name);
  const lines = upstreams.filter(isOther).map(formatRequirement);
  if (lines.length > 0) {
    const limits = consumers
      .filter((each) => isOther(each) && !each.url)
      .map((each) => formatRequirement({ ...each, extras: [] }));
    const needed = env.list('requirements.txt', [...optionsOf(env, selected), ...lines]);
    env.pip('install', ['-r', needed, '-c', env.list('constraints.txt', limits)]);
  }
  env.remove(wheels.filter(({ name, link }) => name !== link.name).map(({ link }) => link.name));
  // Last, since another package may have brought a published copy.
  env.replace(['--no-cache-dir', ...wheels.map(({ file }) => file)]);
  return [...consumers, ...upstreams];
}

/** A lockfile installs what the published versions need. What only they did will be gone after the release. */
function removeDropped(env: Environment, selected: readonly Selected[], wheels: readonly Wheel[]): void {
  const installed = env.installed();
  const asked = [
    ...selected.flatMap(({ project, requirements, extras }) => [
      { name: project.name ?? '', extras },
      ...requirements,
      // Poetry installs every group that is not optional.
      ...project.requirements.filter(({ kind }) => kind === 'group'),
    ]),
    ...['pytest', ...wheels.map(({ name }) => name)].map((name) => ({ name, extras: [] })),
  ];
  const linked = wheels.map((wheel) => ({ ...wheel, name: wheel.link.name }));
  const needed = new Set([...asked, ...reachedFrom([...linked, ...installed], asked)].map(({ name }) => name));
  const below = lockedBelow(
    env.root,
    linked.map(({ name }) => name),
  );
  env.remove(installed.map(({ name }) => name).filter((name) => below.includes(name) && !needed.has(name)));
}

/** For a gate that installs, and for the environments that tox, nox and build backends make. */
function varsForInstallers(
  env: Environment,
  wheels: readonly Wheel[],
  asked: readonly Requirement[],
): Record<string, string> {
  const links = wheels.map((wheel) => {
    const onIt = asked.filter(({ name }) => name === wheel.link.name);
    const version =
      versionWithin(
        onIt.map(({ range }) => range),
        wheel.version,
      ) ?? wheel.version;
    const url = pathToFileURL(relabel(env, wheel, version)).href;
    return {
      name: wheel.link.name,
      url,
      extras: [...new Set(onIt.flatMap(({ extras }) => extras))],
      range: '',
      marker: '',
    };
  });
  const constraints = env.list(
    'linked.txt',
    links.map((each) => formatRequirement({ ...each, extras: [] })),
  );
  env.write(FOR_UV_RUN, `-c ${constraints}`);
  const lists = {
    ...{ PIP_CONSTRAINT: constraints, PIP_BUILD_CONSTRAINT: constraints, UV_BUILD_CONSTRAINT: constraints },
    UV_OVERRIDE: env.list('overrides.txt', links.map(formatRequirement)),
  };
  return Object.fromEntries(
    Object.entries(lists).map(([name, file]) => [name, `${process.env[name] ?? ''} ${file}`.trim()]),
  );
}
