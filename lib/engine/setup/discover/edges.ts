import { describeDependency } from '@/lib/engine/ecosystems/dependencies';
import type { Dependencies } from '@/lib/engine/ecosystems/links';
import { planEdge } from '@/lib/engine/graph/edge-edit';
import { Graph } from '@/lib/engine/graph/graph';
import { components } from '@/lib/engine/graph/order';
import type { Repo } from '@/lib/engine/workspace/workspace';
import { groupBy } from '@/lib/system/words';
import type { YamlEdit } from '@/lib/system/yaml-edit';
import type { Draft } from './draft';
import type { Choose, Discovery } from './schema';

type Edge = Discovery['edges'][number];
type Wanted = Pick<Edge, 'from' | 'to' | 'why'>;

/** The graph while edges are added to it. It never gets a cycle, nor a pair that is both ordered and coupled. */
class GrowingGraph {
  private readonly units: Map<string, Repo>;
  private readonly found = new Map<string, Edge>();

  constructor(
    private readonly declared: ReadonlyMap<string, Repo>,
    private readonly isTaken: (id: string) => boolean,
  ) {
    this.units = structuredClone(new Map(declared));
  }

  get edges(): Edge[] {
    return [...this.found.values()];
  }

  get graph(): Graph {
    return new Graph(this.units.values());
  }

  /** Earlier ones become edges first. Returns how many were new. */
  add(wanted: readonly Wanted[]): number {
    const before = this.found.size;
    const byUpstream = groupBy(wanted, ({ from }) => from);
    const withAll = [...this.units.values()].map((unit) => ({
      ...unit,
      impacts: [...unit.impacts, ...(byUpstream.get(unit.name) ?? []).map(({ to }) => to)],
    }));
    const groupOf = new Map(components(new Graph(withAll)).flatMap((group) => group.map((name) => [name, group])));
    const lost = wanted.flatMap((each) => {
      const group = groupOf.get(each.from);
      return this.addOne(each, group === groupOf.get(each.to) ? (group ?? []) : []);
    });
    if (lost.length > 0) this.add(lost);
    return this.found.size - before;
  }

  /** `circle` has the units through which a way might lead back. Returns what a replaced edge used to reach. */
  private addOne({ from, to, why }: Wanted, circle: readonly string[]): Wanted[] {
    const [upstream, consumer, id] = [this.units.get(from), this.units.get(to), `edge:${from}:${to}`];
    if (!upstream || !consumer || from === to || this.found.has(id)) return [];
    if (upstream.impacts.includes(to) || upstream.couples.includes(to) || consumer.couples.includes(from)) return [];
    const back = new Graph(circle.flatMap((name) => this.units.get(name) ?? [])).path([to], from);
    const couple = back !== null;
    const replace = couple && Boolean(this.declared.get(to)?.impacts.includes(from));
    const reason = back ? `${why} An edge would close the circle ${[from, ...back].join(' → ')}.` : why;
    const edge = { id, taken: this.isTaken(id), why: reason, from, to, couple, replace };
    this.found.set(id, edge);
    if (!edge.taken) return [];
    upstream[couple ? 'couples' : 'impacts'].push(to);
    if (!consumer.impacts.includes(from)) return [];
    consumer.impacts = consumer.impacts.filter((name) => name !== from);
    const reverse = this.found.get(`edge:${to}:${from}`);
    if (reverse) this.found.set(reverse.id, { ...reverse, couple: true });
    const behind = replace ? [...upstream.impacts, ...this.graph.coupledTo([from])] : [];
    return behind.map((name) => ({
      from: to,
      to: name,
      why: `It was reached through ${from}, and a coupling is not followed onwards.`,
    }));
  }
}

/** Adds an edge for each dependency, and those that a coupling makes necessary. */
export function discoverEdges(draft: Draft, dependencies: Dependencies, choose: Choose): Edge[] {
  const { repos } = draft.knowledge.workspace;
  const all = findEdges(repos, dependencies, () => true);
  // Of two units that need each other, the later dependency is the coupling, and stands for both.
  const couplings = all.filter(({ couple }) => couple);
  const repeats = new Map(
    couplings.flatMap(({ id, from, to }, index) => {
      const later = couplings.slice(index).find((other) => other.from === to && other.to === from);
      return later ? [[id, later.id]] : [];
    }),
  );
  const isTaken = (id: string): boolean => choose(repeats.get(id) ?? id, true);
  const chosen = all.every(({ id }) => isTaken(id)) ? all : findEdges(repos, dependencies, isTaken);

  const position = new Map([...repos.keys()].map((name, index) => [name, index]));
  const at = (name: string): number => position.get(name) ?? 0;
  const isRepeat = (edge: Edge): boolean =>
    edge.taken
      ? edge.couple &&
        chosen.slice(chosen.indexOf(edge)).some(({ from, to, taken }) => taken && from === edge.to && to === edge.from)
      : repeats.has(edge.id);
  const edges = chosen.filter((edge) => !isRepeat(edge)).sort((a, b) => at(a.from) - at(b.from) || at(a.to) - at(b.to));
  writeEdges(
    draft,
    edges.filter(({ taken }) => taken),
  );
  return edges;
}

function findEdges(
  repos: ReadonlyMap<string, Repo>,
  dependencies: Dependencies,
  isTaken: (id: string) => boolean,
): Edge[] {
  const names = [...repos.keys()];
  const growing = new GrowingGraph(repos, isTaken);
  const direct = names.flatMap((to) => dependencies.of(to).map((dependency) => ({ to, dependency })));
  // The last of a circle becomes the coupling, and no consumer's build needs the order of a dev dependency.
  direct.sort((a, b) => Number(a.dependency.dev) - Number(b.dependency.dev));
  growing.add(
    direct.map(({ to, dependency }) => ({ from: dependency.unit, to, why: `${describeDependency(dependency)}.` })),
  );
  const behindCouplings = (): Wanted[] =>
    dependencies
      .missingEdges(growing.graph, names, () => true)
      .map(({ from, to, dependency }) => ({
        from,
        to,
        why: `${to} uses ${from} through ${dependency.unit}, and a coupling is not followed onwards.`,
      }));
  while (growing.add(behindCouplings()) > 0);
  return growing.edges;
}

function writeEdges(draft: Draft, edges: readonly Edge[]): void {
  const { file } = draft.knowledge.workspace.descriptor;
  for (const { from, to } of edges.filter(({ replace }) => replace)) {
    const plan = planEdge(file, draft.textOf(file) ?? '', { action: 'add', from, to, couple: true, replace: true });
    if ('error' in plan) throw plan.error;
    draft.write(file, plan.text);
  }
  const { repos } = draft.knowledge.workspace;
  const lists = groupBy(
    edges.filter(({ replace }) => !replace),
    ({ from, couple }) => `${couple} ${from}`,
  );
  const edits = [...lists.values()].flatMap((same): YamlEdit[] => {
    const [{ from, couple }] = same;
    const key = couple ? 'couples' : 'impacts';
    const keys = ['repos', from, key];
    // A list that is there may hold comments.
    if (repos.get(from)?.[key].length) return same.map(({ to }) => ({ append: keys, value: to }));
    return [{ set: keys, value: same.map(({ to }) => to) }];
  });
  // Separate sets are made in one pass.
  draft.editDescriptor(edits.filter((edit) => 'set' in edit));
  draft.editDescriptor(edits.filter((edit) => 'append' in edit));
}
