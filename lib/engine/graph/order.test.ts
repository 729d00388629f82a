import fc from 'fast-check';
import { expect, test } from 'vitest';
import { seeded } from '@/e2e/support/property';
import { Graph } from './graph';
import { orderedReach, orderUnits } from './order';

const unit = (name, impacts = [], more = {}) => ({ name, impacts, couples: [], downstream: false, ...more });

const NAMES = [...'abcdefghij'];
const someNames = fc.shuffledSubarray(NAMES, { maxLength: 3 });
// Edges lead only to later letters, so there is no cycle; the declared order is shuffled.
const registries = fc
  .tuple(
    ...NAMES.map((name) =>
      fc.tuple(someNames, someNames, fc.boolean()).map(([impacts, couples, downstream]) =>
        unit(
          name,
          impacts.filter((other) => other > name),
          { couples, downstream },
        ),
      ),
    ),
  )
  .chain((units) => fc.shuffledSubarray(units, { minLength: units.length }));

const below = (units, name) =>
  units.find((each) => each.name === name).impacts.flatMap((next) => [next, ...below(units, next)]);

test('every order respects the edges, indirect ones too', () => {
  const property = fc.property(registries, fc.shuffledSubarray(NAMES), (units, given) => {
    const { order, cycles } = orderUnits(new Graph(units), given);
    expect([order.toSorted(), cycles]).toEqual([given.toSorted(), []]);
    order.forEach((name, index) => {
      expect(order.slice(0, index).filter((earlier) => below(units, name).includes(earlier))).toEqual([]);
    });
  });
  fc.assert(property, seeded(300));
});

test('couplings never change an order or a reach', () => {
  const property = fc.property(registries, fc.shuffledSubarray(NAMES), (units, given) => {
    const [coupled, bare] = [units, units.map((each) => ({ ...each, couples: [] }))].map((each) => new Graph(each));
    expect(orderUnits(coupled, given)).toEqual(orderUnits(bare, given));
    expect(orderedReach(coupled, given)).toEqual(orderedReach(bare, given));
  });
  fc.assert(property, seeded(300));
});

test('free units keep the given order; downstream ones go last unless an edge says otherwise', () => {
  const graph = new Graph([unit('qa', ['report'], { downstream: true }), unit('report'), unit('a'), unit('b')]);
  expect(orderUnits(graph, ['qa', 'b', 'a']).order).toEqual(['b', 'a', 'qa']);
  expect(orderUnits(graph, ['report', 'qa', 'a']).order).toEqual(['a', 'qa', 'report']);
});

test('a cycle is named only when it holds a given unit', () => {
  const graph = new Graph([unit('a', ['b']), unit('b', ['a', 'c']), unit('c')]);
  expect(orderUnits(graph, ['a', 'c']).cycles).toEqual([['a', 'b', 'a']]);
  expect(orderUnits(graph, ['c']).cycles).toEqual([]);
});

test('a chain of 10,000 is ordered and walked', () => {
  const names = Array.from({ length: 10_000 }, (_, index) => `u${index}`);
  const graph = new Graph(names.map((name, index) => unit(name, [`u${index + 1}`])).reverse());
  expect(orderUnits(graph, names.toReversed()).order).toEqual(names);
  expect(graph.path(['u0'], 'u9999')).toEqual(names);
});
