import { quote } from 'shlex';
import { isUnsaved } from '@/lib/engine/mounts/drift';
import { isLive } from '@/lib/engine/mounts/report';
import type { Blocker } from '@/lib/engine/verdict/schema';
import { digest } from '@/lib/system/names';
import { plural } from '@/lib/system/words';
import type { Facts } from './facts';
import type { Bundle } from './schema';

/** A mount may hold what the agent learned, which is lost to the team if the task ends over it. */
export function mountBlockers({ task, mounts = [] }: Facts): Blocker[] {
  return mounts.filter(isLive).flatMap(({ machine, files, drift, leftover }): Blocker[] => {
    const unsaved = drift.filter(isUnsaved);
    if (files.length === 0 && !leftover) return [];
    const what = leftover ? 'The unmount left files' : `${plural(files.length, 'file is', 'files are')} still mounted`;
    const why = `${what} on ${machine}${unsaved.length > 0 ? `; ${plural(unsaved.length, 'file is', 'files are')} not saved` : ''}.`;
    const commands = [...(unsaved.length > 0 ? ['save'] : []), 'unmount'].map(
      (verb) => `deck ${verb} --task ${quote(task)}`,
    );
    const inputs = digest(JSON.stringify([files, unsaved]));
    return [{ id: `mounted:${machine}`, kind: 'mounted', why, fix: commands.join(' && '), link: { task }, inputs }];
  });
}

export function mountHygiene({ mounts = [] }: Facts): Pick<Bundle['hygiene'], 'mounted' | 'manifest'> {
  const live = mounts.filter(isLive);
  return { mounted: live.flatMap(({ files }) => files).length, manifest: live[0]?.manifest ?? null };
}
