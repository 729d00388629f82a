import { readPublished } from '@/lib/engine/consultations/published';
import { type Area, packsOf, workspaceOf } from '@/lib/engine/doctor/area';
import { isOffServer } from '@/lib/engine/workspace/location';
import { isDirectory } from '@/lib/system/files';
import { plural } from '@/lib/system/words';

export const consultations: Area = {
  id: 'consultations',
  title: 'Consultations',
  checkPacks(exam) {
    packsOf(exam);
    exam.report('problem', ...readPublished(exam.knowledge).problems);
  },
  check(exam) {
    const { resolve, declared, descriptor } = workspaceOf(exam);
    const { published } = readPublished(exam.knowledge);
    const files = new Map<string, string>();
    for (const {
      consultation: { id },
      file,
    } of published) {
      const first = files.get(id);
      if (first)
        exam.report('warning', {
          message: `The consultation ${id} is also in ${first}, which hides this one.`,
          next: 'Keep one of the two.',
          source: { file },
        });
      else files.set(id, file);
    }
    for (const [index, dir] of declared.decisions.entries()) {
      if (isDirectory(resolve(dir)) || isOffServer(workspaceOf(exam), resolve(dir))) continue;
      exam.report('warning', {
        message: `The decision folder ${dir} does not exist, so "deck ask" cannot search it.`,
        next: 'Clone it, or correct the path.',
        source: descriptor.sourceOf(['decisions', index]),
      });
    }
    return `${published.length} published, ${plural(declared.decisions.length, 'decision folder')}`;
  },
};
