import * as z from 'zod';
import { listOf } from '@/lib/system/words';
import type { Conflict, Conflicts } from './conflicts';
import { isDone, type Task } from './task';

export const heldFromSchema = z.object({ group: z.number(), against: z.string().nullable(), reason: z.string() });
export type HeldFrom = z.infer<typeof heldFromSchema>;

interface Grouping {
  groups: { task: Task; heldFrom: HeldFrom[] }[][];
  unplaced: { task: Task; reason: string }[];
  cautions: string[];
}

/** Says whether a task that is not being planned is done; undefined when no board has it. */
export type IsFinished = (id: string) => boolean | undefined;

// On a long board, every task would otherwise list every group before its own.
const REJECTIONS_LISTED = 12;

/** Each unfinished task joins the earliest group that has room, holds nothing it conflicts with, and follows all it waits for. */
export function groupTasks(
  tasks: readonly Task[],
  conflicts: Conflicts,
  size: number,
  isFinished: IsFinished,
): Grouping {
  const open = new Map(tasks.filter((task) => !isDone(task)).map((task) => [task.id, task]));
  const groups: Grouping['groups'] = [];
  const groupOf = new Map<string, number>();
  const openGroups = new OpenGroups();
  // Tasks that name the same repositories overlap with a member in the same way.
  const overlaps = new Map<object, Map<Task, Conflict>>();
  const between = (task: Task, member: Task): Conflict | null => {
    if (conflicts.runsAlone(task)) return conflicts.between(task, member);
    const reach = conflicts.reachOf(task);
    const known = overlaps.get(reach) ?? new Map<Task, Conflict>();
    const conflict = known.get(member) ?? conflicts.between(task, member);
    if (conflict?.rule === 'overlap') overlaps.set(reach, known.set(member, conflict));
    return conflict;
  };

  const rejection = (task: Task, index: number): HeldFrom | null => {
    const group = index + 1;
    const awaited = task.depends_on.find((id) => (groupOf.get(id) ?? -1) >= index);
    if (awaited) return { group, against: awaited, reason: `it waits for ${awaited}` };
    if ((groups[index]?.length ?? 0) >= size) return { group, against: null, reason: `the group is full at ${size}` };
    for (const { task: member } of groups[index] ?? []) {
      const conflict = between(task, member);
      if (conflict) return { group, against: member.id, reason: conflict.reason };
    }
    return null;
  };
  const ordered = afterDependencies(open, isFinished);
  for (const task of ordered) {
    const alone = conflicts.runsAlone(task);
    const { edits } = conflicts.reachOf(task);
    const index =
      (alone ? undefined : openGroups.find(edits, (candidate) => !rejection(task, candidate))) ?? groups.length;
    const passed = Array.from(
      { length: Math.min(index, REJECTIONS_LISTED) },
      (_, earlier) => rejection(task, earlier) ?? [],
    );
    const members = [...(groups[index] ?? []), { task, heldFrom: passed.flat() }];
    groups[index] = members;
    groupOf.set(task.id, index);
    if (members.length < size && !alone) openGroups.join(index, edits);
    else openGroups.close(index);
  }
  const unplaced = [...open.values()].filter(({ id }) => !groupOf.has(id));
  return {
    groups,
    unplaced: unplaced.map((task) => ({ task, reason: whyUnplaced(task, open, groupOf, isFinished) })),
    cautions: groups.flatMap((members) => cautionsOf(members, conflicts)),
  };
}

/** In listed order, except that a task follows those it waits for. One that waits for something unplannable is left out. */
function afterDependencies(open: ReadonlyMap<string, Task>, isFinished: IsFinished): Task[] {
  const ordered = new Map<string, Task>();
  const waiting = new Map<string, Task[]>();
  for (const next of open.values()) {
    const queue = [next];
    for (const task of queue) {
      const awaited = task.depends_on.find((id) => (open.has(id) ? !ordered.has(id) : !isFinished(id)));
      if (awaited !== undefined) {
        waiting.set(awaited, [...(waiting.get(awaited) ?? []), task]);
      } else {
        ordered.set(task.id, task);
        queue.push(...(waiting.get(task.id) ?? []));
      }
    }
  }
  return [...ordered.values()];
}

function whyUnplaced(
  task: Task,
  open: ReadonlyMap<string, Task>,
  placed: ReadonlyMap<string, number>,
  isFinished: IsFinished,
): string {
  const outside = task.depends_on.find((id) => !open.has(id) && !isFinished(id));
  if (outside)
    return `it waits for ${outside}, which ${isFinished(outside) === undefined ? 'is on no board that could be read' : 'is unfinished and not in this plan'}`;
  const awaited = task.depends_on.filter((id) => open.has(id) && !placed.has(id));
  const behind = new Set(awaited);
  for (const id of behind) for (const further of open.get(id)?.depends_on ?? []) behind.add(further);
  return `it waits for ${listOf(awaited)}, ${behind.has(task.id) ? 'in a circle of depends_on' : 'which cannot be planned'}`;
}

/** A task's gates may run a downstream suite while a group-mate is editing it. */
function cautionsOf(members: readonly { task: Task }[], conflicts: Conflicts): string[] {
  return members.flatMap(({ task }) => {
    const { reaches, affects } = conflicts.reachOf(task);
    if (reaches.length === affects.size) return [];
    return members.flatMap(({ task: mate }) => {
      const shared = mate === task ? [] : mate.repos.filter((repo) => !affects.has(repo) && reaches.includes(repo));
      return shared.length > 0
        ? [`${task.id} is verified by ${listOf(shared)}, which ${mate.id} changes at the same time.`]
        : [];
    });
  });
}

/** The groups that still have room, and which of them edit each repository: one bit for each group, so that a long board stays quick. */
export class OpenGroups {
  private readonly open: number[] = [];
  private readonly editing = new Map<string, number[]>();

  join(group: number, edits: Iterable<string>): void {
    setBit(this.open, group);
    for (const repo of edits) {
      const groups = this.editing.get(repo) ?? [];
      this.editing.set(repo, groups);
      setBit(groups, group);
    }
  }

  close(group: number): void {
    if (group >> 5 < this.open.length) this.open[group >> 5] = (this.open[group >> 5] ?? 0) & ~(1 << (group & 31));
  }

  /** The earliest group with room that edits none of the repositories, and that `suits`. */
  find(edits: Iterable<string>, suits: (group: number) => boolean): number | undefined {
    // The farthest repositories are those that most tasks share.
    const taken = Array.from(edits, (repo) => this.editing.get(repo)).reverse();
    for (let word = 0; word < this.open.length; word++) {
      let free = this.open[word] ?? 0;
      for (let at = 0; free !== 0 && at < taken.length; at++) free &= ~(taken[at]?.[word] ?? 0);
      for (; free !== 0; free &= free - 1) {
        const group = word * 32 + 31 - Math.clz32(free & -free);
        if (suits(group)) return group;
      }
    }
    return undefined;
  }
}

function setBit(words: number[], bit: number): void {
  while (words.length <= bit >> 5) words.push(0);
  words[bit >> 5] = (words[bit >> 5] ?? 0) | (1 << (bit & 31));
}
