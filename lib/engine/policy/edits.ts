import type { PolicyFile, WorkspaceReport } from '@/lib/engine/change/report';
import { Graph } from '@/lib/engine/graph/graph';
import { commandOf } from '@/lib/engine/packs/gates';
import type { Edit, Waiver } from '@/lib/engine/runs/records';
import type { Source } from '@/lib/system/errors';
import { groupBy, listOf, unique } from '@/lib/system/words';
import { applies, demandOf, type GateCheck, NOT_REQUIRED, refusesReuse } from './required';
import type { Versions } from './versions';

/** An edit of the collection that takes a check away or redefines it, in words. */
export interface Weakening {
  /** Names it in a blocker's id: a gate's id, or such as `edge:schema>orders`. */
  name: string;
  /** A clause, such as "removes the edge from schema to orders". */
  what: string;
  before: string;
  after: string;
  source: Source | undefined;
  edits: Edit[];
  /** The unit in whose reach it matters; null when it does for every task. */
  unit: string | null;
}

/** The edits that leads have accepted. */
export class Acceptances {
  private readonly bySubject: Map<string, { edit: Edit; waiver: Waiver }[]>;

  constructor(waivers: readonly Waiver[]) {
    const accepted = waivers.flatMap((waiver) => (waiver.edits ?? []).map((edit) => ({ edit, waiver })));
    this.bySubject = groupBy(accepted, ({ edit }) => edit.subject);
  }

  /** The acceptance of an edit. Several accepted edits in a row add up to one. */
  of({ subject, before, after }: Edit): Waiver | undefined {
    const steps = this.bySubject.get(subject) ?? [];
    const reached = new Set([before]);
    for (const state of reached) {
      for (const { edit, waiver } of steps.filter((step) => step.edit.before === state)) {
        if (edit.after === after) return waiver;
        reached.add(edit.after);
      }
    }
    return undefined;
  }

  ofAll(edits: readonly Edit[]): Waiver | undefined {
    const found = edits.map((edit) => this.of(edit));
    return found.every(Boolean) ? found.at(-1) : undefined;
  }
}

export const edgeSubject = (from: string, to: string): string => `edge:${from}>${to}`;
export const couplingSubject = (a: string, b: string): string => `coupling:${[a, b].sort().join('+')}`;
export const removalOf = (subject: string): Edit => ({ subject, before: 'declared', after: NOT_REQUIRED });
export const linkRemovals = (from: string, to: string): Edit[] =>
  [edgeSubject(from, to), couplingSubject(from, to)].map(removalOf);

/** The team's units and edges, with those that the task adds, and without those whose removal a lead has accepted. */
export function policyGraph({ team, fork, work }: Versions, accepted: Acceptances): Graph {
  if (team === work && fork === work) return work.graph;
  const isKept = (subject: string, [inTeam, inFork, inWork]: boolean[]): boolean =>
    inWork ? Boolean(inTeam || !inFork) : Boolean(inTeam) && !(inFork && accepted.of(removalOf(subject)));
  const graphs = [team.graph, fork.graph, work.graph];
  const names = unique([...work.graph.names, ...team.graph.names]).filter(
    (name) =>
      work.graph.has(name) ||
      isKept(
        `unit:${name}`,
        graphs.map((graph) => graph.has(name)),
      ),
  );
  const kept = (of: (graph: Graph) => string[], subject: (other: string) => string): string[] =>
    unique(graphs.flatMap(of)).filter((other) =>
      isKept(
        subject(other),
        graphs.map((graph) => of(graph).includes(other)),
      ),
    );
  return new Graph(
    names.map((name) => ({
      name,
      impacts: kept(
        (graph) => graph.impacts(name),
        (other) => edgeSubject(name, other),
      ),
      couples: kept(
        (graph) => graph.coupledTo([name]),
        (other) => couplingSubject(name, other),
      ),
      downstream: (work.graph.has(name) ? work : team).graph.isDownstream(name),
    })),
  );
}

/** A gate that begins to refuse other tasks' results only asks for more. */
const isRedefined = (before: GateCheck, after: GateCheck): boolean =>
  before.check.declaration !== after.check.declaration || (refusesReuse(before) && !refusesReuse(after));

/** A new helper beside a gate's scripts takes nothing away. */
export function isWeakened(before: GateCheck | undefined, after: GateCheck | undefined): before is GateCheck {
  if (!applies(before)) return false;
  if (!applies(after) || isRedefined(before, after)) return true;
  return Object.entries(before.check.scripts).some(([file, id]) => after.check.scripts[file] !== id);
}

export const editOf = (before: GateCheck, after: GateCheck | undefined): Edit => ({
  subject: before.check.key,
  before: demandOf(before),
  after: demandOf(after),
});

/** The checks of one gate that an edit weakens. */
export function weakenedGate(
  pairs: readonly [GateCheck, GateCheck | undefined][],
  files: readonly PolicyFile[],
  choiceOf: (entry: GateCheck) => Source | undefined,
): Weakening[] {
  const [first] = pairs;
  if (!first) return [];
  const [before, after] = first;
  const repos = pairs.flatMap(([{ check }]) => check.repo ?? []);
  const where = `the gate ${before.gate.id}${repos.length > 0 ? ` in ${listOf(repos)}` : ''}`;
  // Packs of several repositories may each have a gate of this id.
  const all = (side: 0 | 1): string =>
    unique(pairs.map((pair) => (applies(pair[side]) ? describeCheck(pair[side]) : 'nothing'))).join('\n\n');
  const common = {
    name: before.gate.id,
    source: (after && choiceOf(after)) ?? (after ?? before).gate.source,
    unit: null,
    edits: pairs.map((pair) => editOf(...pair)),
  };
  if (!applies(after)) {
    const reason = (after as GateCheck | undefined)?.check.reason;
    return [
      {
        ...common,
        what: `takes away ${where}`,
        before: all(0),
        after: reason ? `not required: ${reason}` : 'nothing',
      },
    ];
  }
  if (isRedefined(before, after)) return [{ ...common, what: `redefines ${where}`, before: all(0), after: all(1) }];
  const script =
    Object.keys(before.check.scripts).find((file) => before.check.scripts[file] !== after.check.scripts[file]) ?? '';
  const lines = files.find(({ path }) => path === script)?.lines;
  const version = ({ check }: GateCheck): string =>
    check.scripts[script] ? `version ${check.scripts[script].slice(0, 7)}` : 'nothing';
  const sides = lines
    ? { before: lines.before || 'nothing', after: lines.after || 'nothing' }
    : { before: version(before), after: version(after) };
  return [{ ...common, what: `changes ${script.slice(script.indexOf('/') + 1)}, a script of ${where}`, ...sides }];
}

/** The edits of scripts that gates run from outside the units and the collection. */
export function editedScripts(report: WorkspaceReport | undefined): Weakening[] {
  return Object.entries(report?.edited_scripts ?? {}).map(([script, before]) => {
    const [name, after] = [`script:${script}`, report?.scripts[script] ?? ''];
    return {
      ...{ name, what: `changes ${script}, which a gate runs`, source: undefined, unit: null },
      ...{ before: `version ${before.slice(0, 7)}`, after: `version ${after.slice(0, 7)}` },
      edits: [{ subject: name, before, after }],
    };
  });
}

/** A check as its gate declares it. */
export function describeCheck({ gate: { gate }, check }: GateCheck): string {
  const values = Object.entries(check.values).filter(([name]) => name !== 'repo.name');
  const lists = (['outputs', 'inputs', 'reports', 'timeout', 'reuse'] as const).flatMap((key) =>
    gate.entry[key] !== undefined ? [[key, [gate.entry[key]].flat().join(', ') || '[]']] : [],
  );
  return [commandOf(gate), ...[...values, ...lists].map(([name, value]) => `${name}: ${value}`)].join('\n');
}
