import { missingRequirement, readExecutors } from '@/lib/engine/advisors/executors';
import { type Area, checkParts } from '@/lib/engine/doctor/area';
import { plural } from '@/lib/system/words';

export const advisors: Area = {
  id: 'advisors',
  title: 'Advisors',
  files: ['executors.yaml'],
  checkPacks(exam) {
    checkParts(exam, 'executors');
    // It throws when the packs' executors do not merge.
    exam.knowledge.part(readExecutors);
  },
  check(exam) {
    const executors = [...exam.knowledge.part(readExecutors).values()];
    for (const executor of executors) {
      const lack = missingRequirement(executor, exam.knowledge.env);
      const source = executor.source ?? undefined;
      if (lack)
        exam.report('warning', {
          message: `The executor ${executor.name} is unusable here: ${lack.why}.`,
          next: lack.next ?? '',
          source,
        });
    }
    return executors.length > 0
      ? `${plural(executors.length, 'executor')}; none was called`
      : 'no executor is declared';
  },
};
