import { quote } from 'shlex';
import { type Area, type Fault, leaveToLaptops, packsOf, workspaceOf } from '@/lib/engine/doctor/area';
import { artifactsOf, strongestArtifacts } from '@/lib/engine/mounts/artifacts';
import type { Drift } from '@/lib/engine/mounts/drift';
import { INTERRUPTED, isInterrupted } from '@/lib/engine/mounts/journal';
import { driftOf, readMounts } from '@/lib/engine/mounts/report';
import { lostWorktreeError } from '@/lib/system/git';
import type { Problem } from '@/lib/system/problems';
import { listOf, plural } from '@/lib/system/words';

export const mounts: Area = {
  id: 'mounts',
  title: 'Mounts',
  checkPacks(exam) {
    const unplaced: Problem[] = [];
    const offered = packsOf(exam).packs.flatMap((pack) => artifactsOf(pack, unplaced));
    exam.report('warning', ...unplaced);
    // It throws when two packs of equal rank offer one file.
    strongestArtifacts(offered.filter(({ pack, repos }) => pack.repo === null && repos.length === 0));
  },
  check(exam) {
    const { knowledge, report } = exam;
    const { hosted, stateDir } = workspaceOf(exam);
    const offered = packsOf(exam).packs.flatMap((pack) => artifactsOf(pack, []));
    if (hosted) {
      leaveToLaptops(exam, 'what is mounted');
      return `${plural(offered.length, 'thing')} to mount`;
    }
    if (isInterrupted(stateDir)) report('problem', INTERRUPTED);

    const all = readMounts(knowledge);
    for (const { task, session, leftover, blocked, places } of all.stored()) {
      for (const { message, next } of places.flatMap(({ dir }) => lostWorktreeError(dir) ?? []))
        report('problem', { message: `The mount of ${task} cannot be changed. ${message}`, next });
      report('warning', ...driftOf(all, task).map((drift) => faultOf(task, drift)));
      for (const { path, why } of blocked) {
        const next = `Clear the way, and run "deck mount --task ${quote(task)}".`;
        report('warning', {
          message: `The mount of ${task} could not place this: ${why}.`,
          next,
          source: { file: path },
        });
      }
      const command = `deck unmount --task ${quote(task)}`;
      if (leftover)
        report('warning', {
          message: `The unmount of ${task} left files.`,
          next: 'Save or delete them, and unmount again.',
          command,
        });
      else if (session !== knowledge.session)
        report('warning', {
          message: `${task} was mounted by another session, ${session}.`,
          next: 'If that has ended, unmount it.',
          command,
        });
    }
    if (all.tasks.length > 0) return `mounted: ${listOf(all.tasks)}`;
    return offered.length > 0
      ? `nothing is mounted; "deck mount" would place ${plural(offered.length, 'thing')}`
      : 'nothing to mount';
  },
};

function faultOf(task: string, { state, path, why }: Drift): Fault {
  const [save, mount] = [`deck save --task ${quote(task)}`, `deck mount --task ${quote(task)}`];
  const fault: Fault = {
    changed: {
      message: 'This mounted file was edited, and is not saved.',
      next: 'Save it into its pack.',
      command: save,
    },
    new: { message: 'This new file is not saved.', next: 'Save it into a pack.', command: save },
    conflict: { message: `This mounted file is in conflict: ${why}.`, next: `"${save} --dry-run" shows both sides.` },
    left_out: { message: `No save takes this file: ${why}.`, next: 'If it is your own, leave it.' },
    outdated: {
      message: `This mounted file is out of date: ${why ?? 'it changed in its pack'}.`,
      next: 'Mount again.',
      command: mount,
    },
    gone: {
      message: 'This mounted file was deleted.',
      next: 'Mount again, or remove it from its pack.',
      command: mount,
    },
  }[state];
  return { ...fault, source: { file: path } };
}
