import { existsSync } from 'node:fs';
import path from 'node:path';
import type { RootRequest } from '@/lib/engine/ecosystems/protocol';
import { Failure } from '@/packs/support/script';
import { findProgram } from '@/packs/support/stand-ins';
import { type Environment, requiredBy } from './environment';
import { pinsOf } from './lockfile';
import type { Declared } from './pyproject';
import { formatRequirement, normalise, type Requirement } from './requirements';
import { type Selected, selectAll } from './selection';

const flagged = (flag: string, values: readonly string[]): string[] =>
  [...new Set(values)].flatMap((value) => [flag, value]);

function succeeds(work: () => void): boolean {
  try {
    work();
    return true;
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    console.log(error.message);
    return false;
  }
}

export function installAll(env: Environment, request: RootRequest): void {
  const selected = selectAll(env.root, request);
  const linked = request.links.map(({ name }) => name);
  const sync = lockedInstall(env, selected, linked);
  if (sync && linked.length === 0) sync();
  // A lockfile cannot hold an upstream version that is not published yet, so with links it may be out of date.
  else if (!sync || !succeeds(sync)) installUnlocked(env, selected, linked);
  // Many projects count on the machine's pytest, which cannot see this environment.
  if (!env.installed().some(({ name }) => name === 'pytest')) succeeds(() => env.pip('install', ['pytest']));
}

/** Builds again what came from folders, since a build can copy, compile or generate files. */
export function reinstallFolders(env: Environment, { links }: RootRequest, vars: Record<string, string> = {}): void {
  const own = env.installed().filter(({ name }) => !links.some((link) => link.name === name));
  env.replace(
    own.flatMap(({ folder, isEditable }) => (folder ? [...(isEditable ? ['-e'] : []), folder] : [])),
    vars,
  );
}

/** Undefined where there is no lockfile, or its tool is not installed. */
function lockedInstall(
  env: Environment,
  selected: readonly Selected[],
  linked: readonly string[],
): (() => void) | undefined {
  const has = (name: string): boolean => existsSync(path.join(env.root, name));
  const [uv, poetry] = [env.uv, findProgram('poetry')];
  const [own] = selected;
  if (uv && has('uv.lock')) {
    const members = selected.filter((each) => each.isMember);
    const groups = members.flatMap((each) => each.groups.filter((name) => isStandardGroup(each, name)));
    return () =>
      env.run('uv sync', uv, [
        ...['sync', '--locked', '--all-packages', ...flagged('--no-install-package', linked)],
        ...[
          ...flagged(
            '--extra',
            members.flatMap(({ extras }) => extras),
          ),
          ...flagged('--group', groups),
        ],
        // uv would take an earlier build of a folder from its cache.
        ...flagged(
          '--reinstall-package',
          selected.flatMap(({ project }) => project.name ?? []),
        ),
      ]);
  }
  if (!poetry || !own || !has('poetry.lock')) return undefined;
  const groups = own.groups.filter((name) =>
    Object.keys(own.project.pyproject?.tool.poetry?.group ?? {})
      .map(normalise)
      .includes(name),
  );
  return () =>
    env.run('poetry install', poetry, [
      'install',
      '--no-interaction',
      ...flagged('--extras', own.extras),
      ...flagged('--with', groups),
    ]);
}

const isStandardGroup = ({ project }: Selected, name: string): boolean =>
  Object.keys(project.pyproject?.['dependency-groups'] ?? {}).some((each) => normalise(each) === name);

/** Installs all but the linked packages from the manifests, at the versions of a lockfile where those still fit. */
export function installUnlocked(env: Environment, selected: readonly Selected[], linked: readonly string[]): void {
  const pins = pinsOf(env.root, linked);
  const pinned = (): void => install(env, selected, linked, pins);
  if (linked.length === 0 || pins.length === 0) pinned();
  else if (!succeeds(pinned)) install(env, selected, linked, []);
}

/** The lines that say where packages come from. */
export function optionsOf(env: Environment, selected: readonly Selected[]): string[] {
  return selected.flatMap(({ project: { pyproject, pipfile, lists }, files }) => {
    const indexes = [...(pyproject?.tool.poetry?.source ?? []), ...((!env.uv && pyproject?.tool.uv?.index) || [])];
    return [
      ...[...indexes.flatMap(({ url }) => url ?? []), ...(pipfile?.indexes ?? [])].map(
        (url) => `--extra-index-url ${url}`,
      ),
      ...files.flatMap((file) => lists.get(file)?.options ?? []).filter((line) => line !== '--require-hashes'),
    ];
  });
}

function install(
  env: Environment,
  selected: readonly Selected[],
  linked: readonly string[],
  pins: readonly string[],
): void {
  const lists = selected.flatMap(({ project, files }) =>
    [...project.lists]
      .filter(([name]) => files.includes(name))
      .map(([name, list]) => ({ ...list, file: path.join(project.dir, name) })),
  );
  // Hashes can be checked only in the file as it is, and with nothing beside it.
  for (const { file, hasHashes } of lists) if (hasHashes && linked.length === 0) env.pip('install', ['-r', file]);

  const built = selected.filter(({ project }) => project.isBuilt);
  let needs: Requirement[] = selected.flatMap(({ requirements }) => requirements);
  const args: string[] = [];
  const left = [...linked];
  if (env.uv) {
    // uv reads the manifests itself, with their sources, and can leave a package out at every depth.
    const isNative = (each: Selected, { kind, part }: Declared): boolean =>
      kind === 'group' ? isStandardGroup(each, part) : each.project.isBuilt && !each.files.includes(part);
    needs = selected.flatMap((each) => each.requirements.filter((need) => !isNative(each, need)));
    const never = linked.map((name) => `${name} ; sys_platform == "never"`);
    args.push(
      ...flagged(
        '-e',
        built.map(({ project, extras }) => `${project.dir}${extras.length > 0 ? `[${extras.join(',')}]` : ''}`),
      ),
      ...flagged(
        '--reinstall-package',
        built.flatMap(({ project }) => project.name ?? []),
      ),
      ...selected.flatMap((each) =>
        flagged(
          '--group',
          each.groups
            .filter((name) => isStandardGroup(each, name))
            .map((name) => `${each.project.dir}/pyproject.toml:${name}`),
        ),
      ),
      ...(never.length > 0 ? ['--overrides', env.list('left-out.txt', never)] : []),
    );
  } else {
    // pip cannot leave a package out, so it is given what the built projects turn out to require.
    env.replace(
      flagged(
        '-e',
        built.map(({ project }) => project.dir),
      ),
    );
    const own = env.installed().filter(({ folder }) => folder);
    const asked = own.map(({ name, folder }) => {
      const extras = built.find(({ project }) => project.dir === folder)?.extras ?? [];
      return { name, extras, range: '', marker: '' };
    });
    needs.push(...requiredBy(own, asked));
    left.push(...own.map(({ name }) => name));
  }
  left.push(...selected.flatMap(({ project }) => project.name ?? []));
  const linesOf = (list: readonly Requirement[]): string[] =>
    list.filter(({ name, folder }) => !folder && !left.includes(name)).map(formatRequirement);
  const lines = linesOf(needs);
  if (lines.length + args.length === 0) return;
  const constraints = [...pins, ...linesOf(lists.flatMap((list) => list.constraints))];
  env.pip('install', [
    ...['-r', env.list('requirements.txt', [...optionsOf(env, selected), ...new Set(lines)]), ...args],
    ...(constraints.length > 0 ? ['-c', env.list('constraints.txt', constraints)] : []),
  ]);
}
