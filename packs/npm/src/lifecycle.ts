// The scripts that an install runs for the project's own packages. They often make files from the source.
import type { ManagerId } from './manager';
import { declaredIn, type Manifest } from './manifest';
import type { Root } from './root';

/** Those that come after the dependencies, and so may use them. */
export function laterScripts(manager: ManagerId): string[] {
  const usual = ['install', 'postinstall'];
  if (manager === 'berry') return usual;
  return manager === 'npm' || manager === 'yarn' ? [...usual, 'prepublish', 'prepare'] : [...usual, 'prepare'];
}

/** Of these, what a package has and has to be run by name. "run install" brings its two hooks along, except in Yarn 2+. */
export function scriptsToRun({ scripts }: Manifest, names: readonly string[], manager: ManagerId): string[] {
  const isHook = (name: string): boolean =>
    /^(pre|post)install$/.test(name) && 'install' in scripts && manager !== 'berry';
  // only-allow guards an install, makes nothing, and needs the registry.
  return names.filter(
    (name) => scripts[name] && !isHook(name) && !/^\S+ (-\S+ )*only-allow\S* \w+$/.test(scripts[name]),
  );
}

export function runLifecycle(root: Root, names: readonly string[]): void {
  const runs = inOrder(root).flatMap(([dir, manifest]) =>
    scriptsToRun(manifest, names, root.manager).map((name) => ({ dir, name })),
  );
  if (runs.length === 0 || ignoresScripts(root)) return;
  for (const { dir, name } of runs) root.run(['run', name], dir);
}

/** Yarn 2+ runs a workspace's own scripts whatever its settings say. */
export const ignoresScripts = (root: Root): boolean =>
  root.manager !== 'berry' && root.manager !== 'bun' && root.ask(['config', 'get', 'ignore-scripts']) === 'true';

/** Each member after those that it uses, and the root last. */
function inOrder({ packages, dir: top }: Root): [string, Manifest][] {
  const members = [...packages].filter(([dir]) => dir !== top);
  const [ordered, seen] = [new Map<string, Manifest>(), new Set<string>()];
  const visit = ([dir, manifest]: [string, Manifest]): void => {
    if (seen.has(dir)) return;
    seen.add(dir);
    const used = new Set<string | undefined>(declaredIn(manifest).map(({ key }) => key));
    for (const member of members) if (used.has(member[1].name)) visit(member);
    ordered.set(dir, manifest);
  };
  for (const each of [...members, ...packages]) visit(each);
  return [...ordered];
}
