import type { Dependencies } from '@/lib/engine/ecosystems/links';
import { Planner } from '@/lib/engine/gates/plan';
import type { Graph } from '@/lib/engine/graph/graph';
import { components, orderUnits } from '@/lib/engine/graph/order';
import type { Knowledge } from '@/lib/engine/knowledge';
import { commandOf, type Gate } from '@/lib/engine/packs/gates';
import { ownGatesFile } from '@/lib/engine/setup/own-gates';
import { TEAM, Toggles } from '@/lib/engine/toggles/resolve';
import { UnitLocator } from '@/lib/engine/workspace/unit-locator';
import { realPath } from '@/lib/system/files';
import { groupBy, listOf, unique } from '@/lib/system/words';
import type { CheckoutManifests } from './manifests';
import type { Choose, Discovery } from './schema';
import { graphOf, isExclusion, orderOfKinds, type Suggestion, suggestionsIn } from './suggestions';

/** A gate to write, or to give more repositories. */
export interface FoundGate {
  item: Discovery['gates'][number];
  suggestion: Suggestion;
  /** The declared gates that have to run after it. */
  before: string[];
}

/** A unit with a package and no command. */
export interface UncheckedUnit {
  repo: string;
  /** Those of its consumers in which a gate runs. */
  consumers: string[];
}

/** What a declared gate runs in one repository, or with `repo: null` once. */
interface DeclaredCheck {
  gate: Gate;
  repo: string | null;
  command: string;
}

/** The gates that the manifests suggest and no pack has, in the order in which they work. */
export function findGates(
  knowledge: Knowledge,
  checkouts: readonly CheckoutManifests[],
  dependencies: Dependencies,
  choose: Choose,
): { gates: FoundGate[]; unchecked: UncheckedUnit[] } {
  const { workspace, graph } = knowledge;
  const planner = new Planner(knowledge, new Toggles(knowledge, TEAM), new UnitLocator(workspace));
  const { ladder } = planner;
  const plans = planner.plan(graph.names, { level: ladder.at(-1) ?? '', repo_levels: null }, new Set(graph.names));
  const declared = plans.flatMap(({ gate, checks }) =>
    checks.flatMap(({ repo, command, ifWanted }) =>
      ifWanted.cause === 'no_command' ? [] : { gate, repo, command: (repo !== null && command) || commandOf(gate) },
    ),
  );
  const byRepo = groupBy(declared, ({ repo }) => repo);
  const runnerOf = (suggestion: Suggestion): DeclaredCheck | undefined =>
    byRepo.get(suggestion.root ? null : (suggestion.units[0] ?? ''))?.find((check) => runs(check, suggestion));

  const suggested = checkouts
    .flatMap((checkout) => suggestionsIn(checkout, realPath(workspace.root), workspace.env.vars))
    .map((each) => (ladder.includes(each.from_level) ? each : { ...each, from_level: ladder[0] ?? '' }));
  const kinds = orderOfKinds(checkouts);
  const placed = typesAfterBuilds(suggested, dependencies, kinds);
  const place = ({ suggestion, position }: Placed): number =>
    ladder.indexOf(suggestion.from_level) * (kinds.length + 1) + position;
  placed.sort((a, b) => place(a) - place(b));

  const file = ownGatesFile(knowledge);
  const isOwn = ({ origins }: Gate): boolean => origins.every(({ source }) => source.file === file);
  const own = plans.map(({ gate }) => gate).filter(isOwn);
  const ids = new Set(plans.map(({ id }) => id));
  const steps = [...groupBy(placed, place).values()].map((step) => step.map(({ suggestion }) => suggestion));
  const found = steps.flatMap((step, index) => {
    const later = steps.slice(index + 1).flat();
    const before = unique(later.flatMap((each) => runnerOf(each)?.gate.id ?? []));
    const open = step.flatMap((each) => {
      const runner = runnerOf(each);
      if (!runner) return each;
      // A root's gate speaks only for the units that it names.
      const lacking =
        each.root && runner.gate.bound ? each.units.filter((unit) => !runner.gate.bound?.includes(unit)) : [];
      return lacking.length > 0 && own.some((gate) => isTwin(gate, each)) ? { ...each, units: lacking } : [];
    });
    return groupCommands(open, graph).map((suggestion) => {
      const twin = own.find((gate) => isTwin(gate, suggestion));
      return { suggestion, before, exists: Boolean(twin), gate: twin?.id ?? freshId(suggestion, ids) };
    });
  });

  const isWanted = ({ suggestion, exists }: (typeof found)[number]): boolean =>
    exists || (suggestion.root?.isNeeded ?? true);
  const running = declared.flatMap(({ gate, repo }) => repo ?? gate.bound ?? graph.names);
  const checked = new Set([...running, ...found.filter(isWanted).flatMap(({ suggestion }) => suggestion.units)]);
  const isUsed = (unit: string): boolean => graph.reach([unit]).some((other) => checked.has(other));
  const gates = found.map((each): FoundGate => {
    const { suggestion, before, exists, gate } = each;
    const { from_level, command, units, root } = suggestion;
    const bare = isWanted(each) ? [] : units.filter((unit) => !isUsed(unit));
    if (bare.length > 0) for (const unit of units) checked.add(unit);
    const id = `gate:${gate}`;
    const item = { id, taken: choose(id, isWanted(each) || bare.length > 0), why: reasonFor(suggestion, bare) };
    return {
      suggestion,
      before,
      item: { ...item, gate, from_level, command, repos: units, once: root !== null, exists },
    };
  });
  const willRun = new Set([...running, ...gates.flatMap(({ item }) => (item.taken ? item.repos : []))]);
  const withPackage = checkouts.flatMap(({ units, readings }) => (readings.length > 0 ? units : []));
  const unchecked = withPackage
    .filter(({ name }) => !checked.has(name))
    .map(({ name }) => ({ repo: name, consumers: graph.reach([name]).filter((other) => willRun.has(other)) }));
  return { gates, unchecked };
}

function reasonFor({ root, title }: Suggestion, bare: readonly string[]): string {
  if (!root) return `${title}.`;
  const where = `all of ${root.dir || 'the monorepo'}`;
  if (bare.length > 0) return `${title} of ${where}. Nothing else checks ${listOf(bare)}.`;
  return `${title} of ${where}.${root.isNeeded ? '' : ' Most packages have such a command of their own.'}`;
}

const stemOf = ({ id, root }: Suggestion): string =>
  root ? `${id}-${root.dir.replace(/\W+/g, '-').replace(/^-/, '') || 'root'}` : id;
const hasStem = ({ id }: Gate, suggestion: Suggestion): boolean =>
  [id, id.replace(/-\d+$/, '')].includes(stemOf(suggestion));

function freshId(suggestion: Suggestion, taken: Set<string>): string {
  let id = stemOf(suggestion);
  for (let count = 2; taken.has(id); count++) id = `${stemOf(suggestion)}-${count}`;
  taken.add(id);
  return id;
}

/** The words that say what a command does. Options, and the "run" of a task runner, are a matter of taste. */
const gistOf = (command: string): string[] =>
  command.split(/&&|[;\n]/).map((piece) =>
    piece
      .split(/[\s()]+/)
      .filter((word) => word && word !== 'run' && !word.startsWith('-'))
      .join(' '),
  );

/** A gate that discovery wrote still counts after people have changed its command. */
function runs({ gate, command }: DeclaredCheck, suggestion: Suggestion): boolean {
  if (hasStem(gate, suggestion)) return true;
  const { root } = suggestion;
  const has = gistOf(command);
  const isThere =
    !root || (root.dir ? command.includes(root.dir) || command.includes('${repos.') : !/\bcd /.test(command));
  return isThere && gistOf(root?.command ?? suggestion.command).every((piece) => has.includes(piece));
}

/** An earlier discovery wrote it, for other units. */
function isTwin(gate: Gate, suggestion: Suggestion): boolean {
  const { entry } = gate;
  if (!hasStem(gate, suggestion) || !entry.only_repos?.length || Boolean(entry.per_repo) === Boolean(suggestion.root))
    return false;
  return suggestion.root !== null || keyOf({ ...entry, command: commandOf(gate) }) === keyOf(suggestion);
}

const keyOf = ({ command, from_level, inputs, outputs }: Partial<Record<keyof Suggestion, unknown>>): string =>
  JSON.stringify([command, from_level, inputs, outputs]);

interface Placed {
  suggestion: Suggestion;
  position: number;
}

/** Types are checked against what a neighbour has built, so such a gate follows the build, on that rung. */
function typesAfterBuilds(all: readonly Suggestion[], dependencies: Dependencies, kinds: readonly string[]): Placed[] {
  const builds = new Map(all.flatMap((each) => each.units.map((unit) => [`${each.id} ${unit}`, each] as const)));
  return all.map((suggestion) => {
    const kind = suggestion.id.replace(/-types$/, '-build');
    const neighbours = suggestion.units
      .flatMap((unit) => dependencies.of(unit))
      .filter(({ from }) => from !== 'registry');
    const [build] = kind === suggestion.id ? [] : neighbours.flatMap(({ unit }) => builds.get(`${kind} ${unit}`) ?? []);
    return build
      ? { suggestion: { ...suggestion, from_level: build.from_level }, position: kinds.indexOf(kind) + 0.5 }
      : { suggestion, position: kinds.indexOf(suggestion.id) };
  });
}

/** One suggestion for each command. A run goes gate by gate, so those that write come upstream first. */
function groupCommands(suggestions: readonly Suggestion[], graph: Graph): Suggestion[] {
  const merge = (same: readonly [Suggestion, ...Suggestion[]]): Suggestion => {
    const [first] = same;
    const isEqual = same.every((each) => keyOf(each) === keyOf(first));
    const common = first.inputs?.filter((glob) =>
      same.every(({ inputs }) => inputs?.every(isExclusion) && inputs.includes(glob)),
    );
    const inputs = isEqual ? first.inputs : common?.length ? common : undefined;
    const units = new Set(same.flatMap((each) => each.units));
    return { ...first, inputs, units: graph.names.filter((name) => units.has(name)) };
  };
  const roots = suggestions.filter(({ root }) => root);
  const groups = [
    ...groupBy(
      suggestions.filter(({ root }) => !root),
      keyOf,
    ).values(),
  ].map(merge);
  groups.sort((a, b) => b.units.length - a.units.length);
  if (groups.length < 2 || groups.every(({ outputs }) => outputs?.length === 0)) return [...roots, ...groups];

  const indexOf = new Map(groups.flatMap(({ units }, index) => units.map((unit) => [unit, String(index)])));
  const indexes = groups.map((_, index) => String(index));
  const order = graphOf(indexes, (index) =>
    graph
      .reach(groups[Number(index)]?.units ?? [])
      .flatMap((unit) => indexOf.get(unit) ?? [])
      .filter((other) => other !== index),
  );
  const circles = new Map(components(order).flatMap((circle) => circle.map((index) => [index, circle[0]])));
  // Gates that would each have to come first become one, where only their inputs differ.
  const joined = groupBy(
    orderUnits(order, indexes).order,
    (index) => `${circles.get(index)} ${keyOf({ ...groups[Number(index)], inputs: undefined })}`,
  );
  const ordered = [...joined.values()].flatMap((same) => {
    const [first, ...others] = same.flatMap((index) => groups[Number(index)] ?? []);
    return first ? merge([first, ...others]) : [];
  });
  return [...roots, ...ordered];
}
