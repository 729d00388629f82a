import fc from 'fast-check';
import { expect, test } from 'vitest';
import { seeded } from '@/e2e/support/property';
import { Graph } from '@/lib/engine/graph/graph';
import { Conflicts } from './conflicts';
import { groupTasks } from './groups';
import { newTask } from './task';

const REPOS = ['a', 'b', 'c', 'd', 'e', 'f', 'g', 'h'];
const rarely = (value, otherwise) =>
  fc.oneof({ weight: 1, arbitrary: value }, { weight: 5, arbitrary: fc.constant(otherwise) });

const units = fc.tuple(
  ...REPOS.map((name, index) =>
    fc.record({
      name: fc.constant(name),
      impacts: fc.subarray(REPOS.slice(index + 1), { maxLength: Math.min(1, 7 - index) }),
      couples: fc.constant([]),
      downstream: rarely(fc.constant(true), false),
    }),
  ),
);
const tasks = fc
  .array(
    fc.record({
      repos: fc.oneof(
        { weight: 8, arbitrary: fc.subarray(REPOS, { minLength: 1, maxLength: 2 }) },
        { weight: 1, arbitrary: fc.constantFrom([], ['nowhere']) },
      ),
      status: fc.constantFrom('open', 'open', 'in-progress', 'review', 'done'),
      exclusive: rarely(fc.boolean(), false),
      target: rarely(fc.constantFrom('rig1', 'rig2'), null),
      depends_on: rarely(
        fc.uniqueArray(
          fc.nat(14).map((n) => `T-${n}`),
          { maxLength: 2 },
        ),
        [],
      ),
    }),
    { maxLength: 14, size: 'max' },
  )
  .map((list) => list.map((task, index) => newTask({ ...task, id: `T-${index}`, source: '' })));

/** The rules once more, written apart from the code under test. */
function collide(declared, on, a, b) {
  const unit = (name) => declared.find((each) => each.name === name);
  const reach = (names) =>
    names.length === 0 ? [] : [...names, ...reach(names.flatMap((name) => unit(name).impacts))];
  const edits = ({ repos }) =>
    (on === 'edits' ? repos : reach(repos)).filter((name) => repos.includes(name) || !unit(name).downstream);
  if ([a, b].some(({ exclusive, repos }) => exclusive || repos.length === 0 || !repos.every(unit))) return true;
  return (a.target !== null && a.target === b.target) || edits(a).some((name) => edits(b).includes(name));
}

test('no group holds a conflicting pair, and each unfinished task is in one group, after what it waits for, or has a reason', () => {
  const seen = { pairs: 0, unplaced: 0, waits: 0 };
  fc.assert(
    fc.property(
      units,
      tasks,
      fc.integer({ min: 1, max: 4 }),
      fc.constantFrom('reach', 'edits'),
      (declared, board, size, on) => {
        const byId = new Map(board.map((task) => [task.id, task]));
        const isFinished = (id) => byId.get(id) && byId.get(id).status === 'done';
        const { groups, unplaced } = groupTasks(board, new Conflicts(new Graph(declared), { on }), size, isFinished);
        const groupOf = new Map(groups.flatMap((members, index) => members.map(({ task }) => [task.id, index])));

        const accounted = [...groups.flat(), ...unplaced].map(({ task }) => task.id);
        expect(accounted.sort()).toEqual(
          board
            .filter(({ id }) => !isFinished(id))
            .map(({ id }) => id)
            .sort(),
        );
        for (const { task, reason } of unplaced) {
          expect(task.depends_on.some((id) => !isFinished(id) && !groupOf.has(id) && reason.includes(id))).toBe(true);
          seen.unplaced++;
        }
        for (const [index, members] of groups.entries()) {
          expect(members.length).toBeLessThanOrEqual(size);
          for (const [position, { task, heldFrom }] of members.entries()) {
            expect(heldFrom.map(({ group }) => group)).toEqual(
              Array.from({ length: Math.min(index, 12) }, (_, earlier) => earlier + 1),
            );
            for (const id of task.depends_on.filter((each) => !isFinished(each))) {
              expect(groupOf.get(id)).toBeLessThan(index);
              seen.waits++;
            }
            for (const mate of members.slice(0, position)) expect(collide(declared, on, task, mate.task)).toBe(false);
            seen.pairs += position;
          }
        }
      },
    ),
    seeded(600),
  );
  expect(Math.min(...Object.values(seen))).toBeGreaterThan(30);
});
