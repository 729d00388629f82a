import path from 'node:path';
import { quote } from 'shlex';
import type { Need, SuggestedGate } from '@/lib/engine/ecosystems/protocol';
import { type FoundPackage, isSample, type ReadAnswer, seriesOf } from '@/packs/support/script';
import { isExact, type Model, Models, type Use } from './model';

const FIRST_YEAR = 1000;
/** The projects that a plugin's integration tests build, and what an archetype copies. */
const IN_SOURCES = /(?:^|\/)(?:src\/(?:it|main|test)|target)\//;

/** The projects in a copy of a checkout's poms. */
export function read(folder: string, files: readonly string[]): ReadAnswer {
  const top = path.resolve(folder);
  const fromTop = (file: string): string => path.relative(top, file) || '.';
  const models = new Models(top);
  const poms = files.filter((file) => path.basename(file) === 'pom.xml' && !isSample(file) && !IN_SOURCES.test(file));
  const reactors = poms
    .flatMap((file) => models.at(path.join(top, file)) ?? [])
    .map((model) => models.reactorOf(model));
  reactors.sort((a, b) => b.length - a.length);
  const all = [...new Set(reactors.flat())].sort((a, b) => (a.dir < b.dir ? -1 : 1));

  const packages = all.map((model): FoundPackage => {
    const reactor = reactors.find((each) => each.includes(model)) ?? [];
    const [root = model] = reactor;
    const needs = model.uses.flatMap((use) => (use.name === model.name ? [] : needOf(use, model, reactor)));
    // Others can inherit from a parent, so it is a package like any other, also where it lists modules.
    const isWorkspace = model === root && reactor.length > 1 && !all.some(({ parent }) => parent === model);
    const wrapper = path.join(root.dir, 'mvnw');
    const program = files.includes(fromTop(wrapper))
      ? path.relative(model.dir, wrapper).replace(/^(?!\.\.)/, './')
      : 'mvn';
    const hasSiblings = needs.some(({ from, name }) => from === 'workspace' && name !== model.parent?.name);
    const isListed = models.reactorOf(root, false).includes(model);
    return {
      ...{
        name: model.name,
        unit: model.dir === top ? undefined : model.name.split(':')[1],
        is_workspace: isWorkspace,
      },
      ...{ dir: fromTop(model.dir), manifest: fromTop(model.pom.file), root: fromTop(root.dir) },
      ...{ version: isExact(model.version) ? model.version : null, series: seriesOfVersion(model.version) },
      needs: [...new Map(needs.map((need) => [JSON.stringify(need), need])).values()],
      gates: [gateOf(model, program, isWorkspace, hasSiblings && isListed ? root : model)],
    };
  });
  return {
    packages,
    problems: models.problems.map(({ file, line, reason }) => ({ file: fromTop(file), line, message: reason })),
  };
}

function needOf(use: Use, model: Model, reactor: readonly Model[]): Need[] {
  const { name, version, kind, scope } = use;
  // To manage a version is not to use it, and a parent manages those of its own modules.
  if (kind.startsWith('managed') || name.includes('${')) return [];
  const sibling = reactor.find((each) => each.name === name);
  const isBeside =
    (kind === 'parent' && model.parent) || (sibling && (!isExact(version) || version === sibling.version));
  // A parent only hands these on, and each module that inherits them needs them itself.
  if (sibling && model.pom.packaging === 'pom' && kind !== 'parent' && inherits(sibling, model)) return [];
  const isPrivate = kind === 'tool' || scope === 'test' || scope === 'provided';
  return [
    {
      ...{ name, range: version, newest: newestOf(version), from: isBeside ? 'workspace' : 'registry' },
      dev: isPrivate && model.pom.packaging !== 'pom',
    },
  ];
}

const inherits = ({ parent }: Model, from: Model): boolean =>
  parent === from || (parent !== undefined && inherits(parent, from));

/** A year says nothing about what is compatible. */
export function seriesOfVersion(version: string): number[] | null {
  const series = seriesOf(version);
  return (series?.[0] ?? 0) < FIRST_YEAR ? series : null;
}

function newestOf(range: string): number[] | null {
  if (isExact(range)) return seriesOfVersion(range);
  const [, limit = '', bracket] = /[[,]\s*([\w.-]+)\s*([\])])$/.exec(range) ?? [];
  const series = seriesOfVersion(limit);
  const startsSeries = series && new RegExp(`^${series.join('\\.')}(?:\\.0)*$`).test(limit);
  return startsSeries && bracket === ')' ? series.with(-1, (series.at(-1) ?? 0) - 1) : series;
}

/** `from`: the project to start Maven in. Alone, a module would take its siblings as they were last installed. */
function gateOf(model: Model, program: string, isWorkspace: boolean, from: Model): SuggestedGate {
  const reactor = ['-f', path.relative(model.dir, from.pom.file), '-pl', model.name, '-am'];
  const command = (...args: string[]): string => [program, '-B', ...args].map(quote).join(' ');
  if (model.pom.packaging === 'pom' && !isWorkspace) {
    const args = from === model ? ['-N'] : reactor;
    return {
      id: 'maven-validate',
      title: 'Valid pom',
      from_level: 'static',
      command: command(...args, 'validate'),
      outputs: [],
    };
  }
  // It writes target/, which the tests of other modules read.
  return {
    id: 'maven-test',
    title: 'Tests',
    from_level: 'build',
    command: command(...(from === model ? [] : reactor), 'test'),
  };
}
