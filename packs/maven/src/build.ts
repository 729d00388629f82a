import { copyFileSync, existsSync, rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import type { BuildRequest, RootRequest, StepAnswer } from '@/lib/engine/ecosystems/protocol';
import { Failure } from '@/packs/support/script';
import { isExact, type Model } from './model';
import { Reactor } from './reactor';

/** In `out`, the files are called this and the end of their names. */
export const BUILT = 'artifact';

export function prepare({ store, links }: RootRequest): Partial<StepAnswer> {
  const reactor = new Reactor(process.cwd(), store);
  const answer = reactor.redirect();
  const edited = reactor.editOptions(links.length > 0);
  reactor.repository.borrowDownloads([...reactor.modules, ...links].map(({ name }) => name));
  // With links, a version that the poms pin may not be published, so `link` resolves them.
  const reason = links.length > 0 ? undefined : reactor.resolve();
  if (reason) throw new Failure(reason);
  return { ...answer, edited };
}

/** Removes what an earlier run has built of the modules. */
export function refresh({ store, links }: RootRequest): Partial<StepAnswer> {
  const reactor = new Reactor(process.cwd(), store);
  for (const { name } of reactor.modules) reactor.repository.uninstall(name);
  rmSync(path.join(store, 'siblings-built'), { force: true });
  return { edited: reactor.editOptions(links.length > 0) };
}

/** Installs a module in its root's repository, where its siblings find it when a gate runs in their folders. */
export function build({ dir, root, store, out }: BuildRequest): undefined {
  const reactor = new Reactor(root, store);
  const { repository } = reactor;
  const module = reactor.modules.find((each) => each.dir === path.resolve(dir));
  if (!module) throw new Failure(`Maven does not find a module in ${dir}`);
  const errors = repository.installedVersion(module.name) ? [] : install(reactor, module, out === null);
  const version = repository.installedVersion(module.name);
  if (!version)
    throw new Failure(
      errors.find((error) => error.startsWith('Failed to execute')) ?? errors[0] ?? 'Maven installed nothing of it',
    );
  if (!out) return;
  for (const [end, file] of repository.artifactsOf(module.name, version))
    copyFileSync(file, path.join(out, BUILT + end));
  writeFileSync(path.join(out, 'version'), version);
}

/** Returns Maven's errors. */
function install(reactor: Reactor, module: Model, isForSiblings: boolean): string[] {
  const copy = ({ name, version, pom }: Model): void =>
    reactor.repository.put(name, [version], new Map([['.pom', pom.file]]));
  // A parent that is found by its path need not be a module.
  for (let above = module.parent; above; above = above.parent) if (!reactor.modules.includes(above)) copy(above);
  // Maven is slow to start. A pom that no plugin rewrites is installed as it is, and one start builds for all siblings.
  const isPlain = isExact(module.pom.version) && !module.uses.some(({ kind }) => kind === 'tool');
  if (module.pom.packaging === 'pom' && isPlain) {
    copy(module);
    return [];
  }
  const mark = path.join(reactor.store, 'siblings-built');
  const isUsed = ({ name }: Model): boolean =>
    reactor.modules.some(({ uses }) => uses.some((use) => use.name === name && !use.kind.startsWith('managed')));
  const others = isForSiblings && !existsSync(mark) ? reactor.listed.filter(isUsed) : [];
  if (isForSiblings) writeFileSync(mark, '');
  const names = new Set([module, ...others].map(({ name }) => name));
  const skipped = ['skipTests', 'skipITs', 'maven.javadoc.skip', 'gpg.skip', 'invoker.skip'].map(
    (key) => `-D${key}=true`,
  );
  return reactor.run([...skipped, '-Dmaven.install.skip=false', '-pl', [...names].join(','), '-am', 'install']).errors;
}
