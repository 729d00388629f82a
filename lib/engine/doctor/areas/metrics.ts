import { type Area, packsOf } from '@/lib/engine/doctor/area';
import { metricsProblems } from '@/lib/engine/metrics/shared-history';
import { currentStore } from '@/lib/engine/metrics/store';

export const metrics: Area = {
  id: 'metrics',
  title: 'Metrics',
  check(exam) {
    packsOf(exam);
    exam.report('warning', ...metricsProblems(exam.knowledge));
    return `the store is "${currentStore(exam.knowledge).name}"`;
  },
};
