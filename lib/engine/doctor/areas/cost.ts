import { readPricing } from '@/lib/engine/cost/pricing';
import { type Area, checkParts } from '@/lib/engine/doctor/area';
import { plural } from '@/lib/system/words';

export const cost: Area = {
  id: 'cost',
  title: 'Cost',
  files: ['pricing.yaml'],
  checkPacks(exam) {
    checkParts(exam, 'pricing');
  },
  check(exam) {
    const { models, source } = readPricing(exam.knowledge);
    return `${plural(models.size, 'model')} priced, from ${source}`;
  },
};
