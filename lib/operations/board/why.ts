import * as z from 'zod';
import { Conflicts, conflictSchema } from '@/lib/engine/board/conflicts';
import { taskInput } from '@/lib/operations/inputs';
import { defineOperation } from '@/lib/operations/operation';
import { MAY } from '@/lib/operations/roles';
import { currentBoard, freshnessInput, requireTask } from '@/lib/operations/shared/board';
import { DeckError } from '@/lib/system/errors';

const chain = z.array(z.string());

export const whyApart = defineOperation({
  name: 'board.why',
  summary: 'Why two tasks cannot run side by side, or that they can',
  roles: MAY.read,
  runs: 'records',
  input: z.object({ a: taskInput, b: taskInput, freshness: freshnessInput }),
  output: z.object({
    a: z.string(),
    b: z.string(),
    parallel: z.boolean(),
    conflict: conflictSchema.nullable(),
    /** For an overlap: the edges by which each task reaches the first shared repository. */
    paths: z.object({ a: chain, b: chain }).nullable(),
    /** Set when one waits for the other, directly or through further tasks. */
    waits: z.object({ task: z.string(), for: z.string() }).nullable(),
    /** When either task is known only from the cache: the time of the older copy. */
    cached_at: z.string().nullable(),
  }),
  api: { route: 'GET /board/why', about: 'As `deck board why`.', query: ['a', 'b', 'freshness'] },
  async run(context, input) {
    if (input.a === input.b)
      throw new DeckError('invalid_input', 'These are the same task.', 'Name two different ones.');
    const { graph } = context.knowledge;
    const [a, b] = [
      await requireTask(context, input.a, input.freshness),
      await requireTask(context, input.b, input.freshness),
    ];
    const conflict = new Conflicts(graph).between(a, b);
    const shared = conflict?.rule === 'overlap' ? conflict.repos[0] : undefined;
    const board = await currentBoard(context);
    const dependencies = new Map([a, b, ...board.all].map(({ id, depends_on }) => [id, depends_on]));
    const waitsFor = (task: string, other: string): boolean => {
      const behind = new Set([task]);
      for (const id of behind)
        for (const next of dependencies.get(id) ?? []) if (!board.isFinished(next)) behind.add(next);
      return behind.has(other);
    };
    const waits =
      [
        { task: a.id, for: b.id },
        { task: b.id, for: a.id },
      ].find((pair) => waitsFor(pair.task, pair.for)) ?? null;
    const paths = shared ? { a: graph.path(a.repos, shared) ?? [], b: graph.path(b.repos, shared) ?? [] } : null;
    const [cached_at = null] = [a, b].flatMap((task) => task.cached_at ?? []).sort();
    return { a: a.id, b: b.id, parallel: !conflict && !waits, conflict, paths, waits, cached_at };
  },
});
