import * as z from 'zod';
import type { Graph } from '@/lib/engine/graph/graph';
import { listOf, unique } from '@/lib/system/words';
import { isHeld, type Task } from './task';

export const conflictSchema = z.object({
  rule: z.enum(['exclusive', 'unknown_repository', 'overlap', 'target', 'no_repository']),
  reason: z.string(),
  /** The repositories that it is about. */
  repos: z.array(z.string()),
});
export type Conflict = z.infer<typeof conflictSchema>;

export const collisionSchema = conflictSchema.extend({ task: z.string(), holder: z.string().nullable() });
type Collision = z.infer<typeof collisionSchema>;

export const collideOnSchema = z.enum(['reach', 'edits']);
export type CollideOn = z.infer<typeof collideOnSchema>;

interface Rules {
  on: CollideOn;
  /** The units that lie in each unit's folder. */
  nested?: ReadonlyMap<string, readonly string[]>;
  /** By task, the units that it was seen to change. They count as named. */
  changed?: ReadonlyMap<string, readonly string[]>;
}

interface TaskReach {
  reaches: string[];
  /** The reach, without downstream repositories that the task does not name. */
  affects: Set<string>;
  /** What it collides on: all that it affects, or only what it names. */
  edits: Set<string>;
  /** The units whose checks take in its work: those that it affects, those coupled to them, and those around its own. */
  checkedIn: string[];
  unknown: string[];
}

/** Positions in a list of tasks, by each repository that they edit. `anywhere` may collide without sharing one. */
interface HeldTaskIndex {
  byRepo: Map<string, number[]>;
  anywhere: number[];
}

/** Two tasks run side by side only on evidence: a wrong yes destroys work, and a wrong no costs time. */
export class Conflicts {
  private readonly reachByRepos = new Map<string, TaskReach>();
  private readonly indexes = new WeakMap<readonly Task[], HeldTaskIndex>();
  private readonly outer = new Map<string, string[]>();

  constructor(
    private readonly graph: Graph,
    readonly rules: Rules = { on: 'reach' },
  ) {
    for (const [outer, inside] of rules.nested ?? []) {
      for (const inner of inside) this.outer.set(inner, [...(this.outer.get(inner) ?? []), outer]);
    }
  }

  reachOf(task: Pick<Task, 'id' | 'repos'>): TaskReach {
    const { graph, rules } = this;
    // A task that names nothing may yet touch anything, whatever it has changed so far.
    const changed = task.repos.length > 0 && rules.changed?.get(task.id)?.filter((repo) => graph.has(repo));
    const repos = changed ? unique([...task.repos, ...changed]) : task.repos;
    const key = repos.join('\0');
    let reach = this.reachByRepos.get(key);
    if (!reach) {
      const named = repos.filter((repo) => graph.has(repo));
      const reaches = graph.reach(named);
      const affected = reaches.filter((repo) => repos.includes(repo) || !graph.isDownstream(repo));
      const around = new Set(named);
      for (const repo of around) for (const outer of this.outer.get(repo) ?? []) around.add(outer);
      const affects = new Set(affected);
      reach = {
        reaches,
        affects,
        edits: rules.on === 'edits' ? new Set(named) : affects,
        checkedIn: unique([...affected, ...graph.coupledTo(affected), ...around]),
        unknown: repos.filter((repo) => !graph.has(repo)),
      };
      this.reachByRepos.set(key, reach);
    }
    return reach;
  }

  /** Whether it conflicts with every other task. */
  runsAlone(task: Task): boolean {
    return task.exclusive || task.repos.length === 0 || this.reachOf(task).unknown.length > 0;
  }

  /** The first rule that keeps two tasks apart, or null. */
  between(a: Task, b: Task): Conflict | null {
    const exclusive = [a, b].find((task) => task.exclusive);
    if (exclusive) return { rule: 'exclusive', reason: `${exclusive.id} is exclusive, so it runs alone`, repos: [] };
    for (const task of [a, b]) {
      const { unknown } = this.reachOf(task);
      if (unknown.length > 0)
        return {
          rule: 'unknown_repository',
          reason: `${task.id} names ${listOf(unknown)}, which the registry does not have`,
          repos: unknown,
        };
    }
    const theirs = this.reachOf(b).edits;
    const shared = [...this.reachOf(a).edits].filter((repo) => theirs.has(repo));
    const verb = this.rules.on === 'edits' ? 'edit' : 'reach';
    if (shared.length > 0) return { rule: 'overlap', reason: `both ${verb} ${listOf(shared, 3)}`, repos: shared };
    if (a.target !== null && a.target === b.target)
      return { rule: 'target', reason: `both use the target ${a.target}`, repos: [] };
    const blank = [a, b].find(({ repos }) => repos.length === 0);
    return blank
      ? { rule: 'no_repository', reason: `${blank.id} names no repository, so it may touch any`, repos: [] }
      : null;
  }

  /** The held tasks that a task collides with. */
  collisionsOf(task: Task, others: readonly Task[]): Collision[] {
    return this.candidatesFor(task, others).flatMap((other) => {
      const conflict = other.id !== task.id && isHeld(other) && this.between(task, other);
      return conflict ? [{ ...conflict, task: other.id, holder: other.holder }] : [];
    });
  }

  /** Those that a task could collide with, in their order. A page asks this for many tasks about one list. */
  private candidatesFor(task: Task, others: readonly Task[]): readonly Task[] {
    if (this.runsAlone(task)) return others;
    const { byRepo, anywhere } = this.indexes.get(others) ?? this.index(others);
    const positions = new Set([
      ...anywhere,
      ...[...this.reachOf(task).edits].flatMap((repo) => byRepo.get(repo) ?? []),
    ]);
    return [...positions].sort((a, b) => a - b).flatMap((position) => others[position] ?? []);
  }

  private index(tasks: readonly Task[]): HeldTaskIndex {
    const found: HeldTaskIndex = { byRepo: new Map(), anywhere: [] };
    tasks.forEach((task, position) => {
      if (!isHeld(task)) return;
      if (task.target !== null || this.runsAlone(task)) found.anywhere.push(position);
      for (const repo of this.reachOf(task).edits) {
        if (!found.byRepo.get(repo)?.push(position)) found.byRepo.set(repo, [position]);
      }
    });
    this.indexes.set(tasks, found);
    return found;
  }
}
