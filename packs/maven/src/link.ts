// A consumer keeps its poms. In its repository, the upstream's files stand under each version that it asks for.

import { createHash } from 'node:crypto';
import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { globSync } from 'tinyglobby';
import type { LinkRequest, RootRequest } from '@/lib/engine/ecosystems/protocol';
import { isOlder } from '@/lib/engine/ecosystems/series';
import { Failure } from '@/packs/support/script';
import { BUILT } from './build';
import { isExact, Models, type Use } from './model';
import { Reactor } from './reactor';
import { seriesOfVersion } from './read';
import { type Artifacts, Repository } from './repository';

/** Each round can bring to light a version that only a BOM or another library asks for. */
const MOST_ROUNDS = 8;

interface Upstream {
  name: string;
  artifacts: Artifacts;
  /** The versions that it has to stand under, as far as they are known by now. */
  versions(): string[];
}

/** A range gives the versions that it includes by name. */
const versionsIn = (uses: readonly Use[], name: string): string[] =>
  uses
    .filter((use) => use.name === name)
    .flatMap(({ version }) =>
      isExact(version) ? version : (version.match(/(?<=\[\s*)[\w.-]+|[\w.-]+(?=\s*\])/g) ?? []),
    );

function upstreamsOf(reactor: Reactor, links: readonly LinkRequest[]): Upstream[] {
  const models = new Models();
  const own = reactor.modules.flatMap(({ uses }) => uses);
  const between = links.flatMap(({ dir }) => models.at(dir)?.uses ?? []);
  return links.map(({ name, out, series }) => {
    const files = readdirSync(out).filter((file) => file.startsWith(BUILT));
    const artifacts = new Map(files.map((file) => [file.slice(BUILT.length), path.join(out, file)]));
    const built = readFileSync(path.join(out, 'version'), 'utf8');
    const pinned = [...versionsIn(own, name), ...versionsIn(between, name)];
    // Where no pom at hand names a compatible version, an older one may be the very one that the consumer gets.
    const knowsVersion = pinned.some((version) => !isOlder(seriesOfVersion(version), series));
    const versions = (): string[] => {
      const asked = [...pinned, ...reactor.repository.versionsOf(name)];
      return [
        ...new Set([built, ...asked.filter((version) => !knowsVersion || !isOlder(seriesOfVersion(version), series))]),
      ].sort();
    };
    return { name, artifacts, versions };
  });
}

export function link({ store, links }: RootRequest): undefined {
  const reactor = new Reactor(process.cwd(), store);
  const upstreams = upstreamsOf(reactor, links);
  const putAll = (): string => {
    const hash = createHash('sha256');
    for (const { name, artifacts, versions } of upstreams) {
      reactor.repository.put(name, versions(), artifacts);
      hash.update(`${name} ${versions()}`).update(readFileSync(artifacts.get('.pom') ?? ''));
    }
    return hash.digest('hex');
  };
  // The same poms under the same versions need the same things.
  const mark = path.join(store, 'resolved');
  let state = putAll();
  if (existsSync(mark) && readFileSync(mark, 'utf8') === state) return;
  for (let round = 0; round < MOST_ROUNDS; round++) {
    const reason = reactor.resolve();
    const before = state;
    state = putAll();
    if (state !== before) continue;
    if (reason) throw new Failure(reason);
    writeFileSync(mark, state);
    return;
  }
  throw new Failure('Maven keeps asking for other versions of the linked artifacts');
}

export function prove({ store, links }: RootRequest): { proofs: Record<string, string> } {
  const reactor = new Reactor(process.cwd(), store);
  const loaded = classPathsOfTests(reactor);
  const proofs = upstreamsOf(reactor, links).map(({ name, artifacts, versions }) => {
    const isBuilt = (file: string): boolean =>
      existsSync(file) && [...artifacts.values()].some((built) => readFileSync(built).equals(readFileSync(file)));
    for (const version of versions()) {
      const found = reactor.repository.artifactsOf(name, version);
      if ([...artifacts.keys()].some((end) => !found.has(end)) || ![...found.values()].every(isBuilt))
        throw new Failure(`the stage's repository has a ${name} ${version} that is not the build of the change`);
    }
    const folder = `${new Repository('/').folderOf(name)}/`;
    const isCopy = (file: string): boolean => `${path.dirname(path.dirname(file))}/`.endsWith(folder);
    const isLeft = (file: string): boolean =>
      file.startsWith(reactor.repository.dir) && !versions().includes(path.basename(path.dirname(file)));
    const other = loaded.filter(isCopy).find((file) => !isLeft(file) && !isBuilt(file));
    if (other) throw new Failure(`the tests loaded ${other}, which is not the build of the change`);
    return [name, `its build stands as ${versions().join(', ')} in the stage's own repository`];
  });
  return { proofs: Object.fromEntries(proofs) };
}

/** What Surefire and Failsafe report, which shows a gate that has gone to another repository. */
function classPathsOfTests({ modules }: Reactor): string[] {
  const reports = modules.flatMap(({ dir }) => globSync('target/*-reports/TEST-*.xml', { cwd: dir, absolute: true }));
  const paths = reports.flatMap(
    (file) =>
      /name="surefire\.test\.class\.path" value="([^"]*)"/.exec(readFileSync(file, 'utf8'))?.[1]?.split(':') ?? [],
  );
  return [...new Set(paths)];
}
