import path from 'node:path';
import type { Fault } from '@/lib/engine/doctor/area';
import { workingDir } from '@/lib/engine/gates/obstacles';
import type { GatePlan, Planner } from '@/lib/engine/gates/plan';
import { sourceOf } from '@/lib/engine/packs/gates';
import { OWN_OUTPUT, reportGlobs } from '@/lib/engine/packs/schemas/gates';
import { isFile } from '@/lib/system/files';
import { gitSync } from '@/lib/system/git';
import { listOf } from '@/lib/system/words';

const MEANS_OUTPUT = /^(?:output|stdout|-|\/dev\/stdout)$/i;
const FORMAT = /^(?:junit|xunit|tap|go|cargo|lcov|cobertura)$/i;

/** Entries of `reports` under which no run can pass. */
export function reportFaults(plans: readonly GatePlan[], { knowledge, locator }: Planner): Fault[] {
  const isTracked = (file: string): boolean =>
    isFile(file) &&
    Boolean(gitSync(['ls-files', '--', path.basename(file)], { cwd: path.dirname(file), vars: knowledge.env.vars }));
  return plans.flatMap(({ id, gate, checks }) =>
    reportGlobs(gate.entry.reports).flatMap((glob): Fault[] => {
      const [subject, source] = [`The report "${glob}" of the gate ${id}`, sourceOf(gate, 'reports')];
      if (MEANS_OUTPUT.test(glob) || FORMAT.test(glob)) {
        const next = `Name the file that the command writes, or ${OWN_OUTPUT} for what it prints. deck tells the format by itself.`;
        return [{ message: `${subject} is taken for the name of a file.`, next, source }];
      }
      const tracking = knowledge.workspace.hosted
        ? []
        : checks.filter((check) => isTracked(path.join(workingDir(locator, check), glob)));
      if (tracking.length === 0) return [];
      const where = listOf(tracking.map(({ repo }) => repo ?? 'the root'));
      const message = `${subject} is tracked by git in ${where}, so a run that writes it is stale.`;
      return [{ message, next: 'Take it out of git with "git rm --cached", and list it in .gitignore.', source }];
    }),
  );
}
