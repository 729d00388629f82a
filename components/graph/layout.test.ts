import fc from 'fast-check';
import { expect, test } from 'vitest';
import { seeded } from '@/e2e/support/property';
import { layOut, pathOf } from './layout';
import { NODE_HEIGHT } from './layout-steps';

/** `a>b` is directed and `a-b` is not. An upper-case node asks for the last column. */
function draw(ids, lines = '') {
  const nodes = [...ids].map((id) => ({ id, width: 100, last: id < 'a' }));
  const edges = lines
    .split(' ')
    .filter(Boolean)
    .map(([from, sign, to]) => ({ from, to, directed: sign === '>' }));
  const layout = layOut(nodes, edges);
  return { ...layout, at: Object.fromEntries(layout.boxes) };
}

const graphs = fc.integer({ min: 1, max: 16 }).chain((size) => {
  const id = fc.nat(size - 1).map(String);
  return fc.record({
    nodes: fc
      .array(fc.record({ width: fc.integer({ min: 88, max: 220 }), last: fc.boolean() }), {
        minLength: size,
        maxLength: size,
      })
      .map((nodes) => nodes.map((node, index) => ({ ...node, id: String(index) }))),
    edges: fc.array(fc.record({ from: id, to: id, directed: fc.boolean() }), { maxLength: 30, size: 'max' }),
  });
});

test('boxes stay inside the drawing and apart, whatever the edges', () => {
  const property = fc.property(graphs, ({ nodes, edges }) => {
    const { boxes, width, height } = layOut(nodes, edges);
    const all = [...boxes.values()];
    expect(all).toHaveLength(nodes.length);
    expect(all.filter((b) => !(b.x >= 0 && b.x + b.width <= width && b.y > 0 && b.y < height))).toEqual([]);
    const overlap = (a, b) =>
      a !== b && a.x < b.x + b.width && b.x < a.x + a.width && Math.abs(a.y - b.y) < NODE_HEIGHT;
    expect(all.filter((a) => all.some((b) => overlap(a, b)))).toEqual([]);
  });
  fc.assert(property, seeded(200));
});

test('a route joins its two boxes and passes through no other', () => {
  const touches = (point, box) =>
    point.x >= box.x && point.x <= box.x + box.width && Math.abs(point.y - box.y) <= NODE_HEIGHT / 2;
  const property = fc.property(graphs, ({ nodes, edges }) => {
    const { boxes, routes } = layOut(nodes, edges);
    edges.forEach(({ from, to }, index) => {
      const route = routes[index];
      expect([touches(route[0], boxes.get(from)), touches(route.at(-1), boxes.get(to))]).toEqual([true, true]);
      expect(route.slice(1, -1).filter((point) => [...boxes.values()].some((box) => touches(point, box)))).toEqual([]);
      expect(pathOf(route)).toMatch(/^M[\d. CH-]+$/);
    });
  });
  fc.assert(property, seeded(200));
});

test('without a cycle, every directed edge points right', () => {
  const property = fc.property(graphs, ({ nodes, edges }) => {
    const acyclic = edges.filter(({ from, to, directed }) => !directed || Number(from) > Number(to));
    const { boxes } = layOut(nodes, acyclic);
    expect(acyclic.filter(({ from, to, directed }) => directed && boxes.get(from).x >= boxes.get(to).x)).toEqual([]);
  });
  fc.assert(property, seeded(200));
});

test('edges that cross in declared order are untangled', () => {
  const { at } = draw('abcxyz', 'a>z b>y c>x a>y b>x');
  const downwards = (ids) => [...ids].sort((a, b) => at[a].y - at[b].y).join('');
  expect(['abc zyx', 'cba xyz']).toContain(`${downwards('abc')} ${downwards('xyz')}`);
});

test('a chain is a straight line', () => {
  const { at } = draw('abc', 'a>b b>c');
  expect([at.b.y, at.c.y]).toEqual([at.a.y, at.a.y]);
});

test('long edges from one node share a lane', () => {
  const { routes } = draw('abcd', 'a>c a>d a>b b>c c>d');
  expect(routes[1].slice(0, 3)).toEqual(routes[0].slice(0, 3));
});

test('only the edge that closes a cycle points left', () => {
  const { routes } = draw('abc', 'a>b b>c c>a');
  expect(routes.map((route) => route[0].x < route.at(-1).x)).toEqual([true, true, false]);
});

test('a last node stands behind the divider, unless something follows it', () => {
  const { at, dividerX } = draw('abcYZ', 'a>Z a>Y Y>b b>c');
  expect(Object.keys(at).filter((id) => at[id].x > dividerX)).toEqual(['Z']);
});

test('a node with only a coupling stands next to its partner', () => {
  const { at } = draw('abcd', 'a>b a>c b-d');
  expect(at.d.x).toBe(at.b.x);
  expect(Math.abs(at.d.y - at.b.y)).toBeLessThan(2 * NODE_HEIGHT);
});

test('nodes without edges fill rows below the rest', () => {
  const { at, gridY } = draw('abcd', 'a>b');
  expect(gridY).toBeGreaterThan(at.a.y);
  expect([at.c.y, at.d.y]).toEqual([gridY + NODE_HEIGHT / 2, gridY + NODE_HEIGHT / 2]);
});
