import fc from 'fast-check';
import { expect, test } from 'vitest';
import { sandbox } from '@/e2e/support/fixtures';
import { seeded } from '@/e2e/support/property';
import { Dependencies } from '@/lib/engine/ecosystems/links';
import { graphProblems } from '@/lib/engine/graph/edges';
import { Knowledge } from '@/lib/engine/knowledge';
import { Draft } from './draft';
import { discoverEdges } from './edges';

const NAMES = ['a', 'b', 'c', 'd', 'e', 'f'];
const name = fc.constantFrom(...NAMES);
const pairs = (most) => fc.array(fc.tuple(name, name, fc.boolean()), { maxLength: most });
const covered = (graph, from) => [...graph.reach([from]), ...graph.coupledTo(graph.reach([from]))];

test('whatever depends on what, no edge is missing, none is lost, the graph is sound, and a second run adds none', () => {
  const box = sandbox();
  const property = fc.property(pairs(12), pairs(4), (needs, written) => {
    const entries = NAMES.map((from) => {
      const impacts = written.flatMap(([one, other]) => (one === from && one < other ? other : []));
      return [from, { path: from, impacts: [...new Set(impacts)] }];
    });
    box.write({ '.deck/workspace.yaml': JSON.stringify({ repos: Object.fromEntries(entries) }, null, 1) });
    const need = { ecosystem: 'x', dir: '.', unit_dir: '.', manifest: 'x', range: '', from: 'registry', older: false };
    const of = (consumer) =>
      needs.flatMap(([to, unit, dev]) => (to === consumer ? { ...need, unit, name: unit, dev } : []));
    const dependencies = new Dependencies(of, () => false);
    const before = new Knowledge(box.env());
    const draft = new Draft(before);
    // As a page does: it shows a preview, and sends the ids back.
    const preview = discoverEdges(new Draft(before), dependencies, () => true);
    expect(discoverEdges(draft, dependencies, (id) => preview.some((edge) => edge.id === id))).toEqual(preview);

    const { graph, workspace } = draft.knowledge;
    expect(dependencies.missingEdges(graph, NAMES, () => true)).toEqual([]);
    expect(graphProblems(workspace, graph)).toEqual([]);
    for (const from of NAMES) expect(covered(graph, from)).toEqual(expect.arrayContaining(covered(before.graph, from)));
    expect(discoverEdges(draft, dependencies, () => true)).toEqual([]);
  });
  fc.assert(property, seeded(100));
});
