import { type Area, packsOf } from '@/lib/engine/doctor/area';
import { filesOfWorkspace } from '@/lib/engine/setup/json-schemas/files';
import { staleCopies } from '@/lib/engine/setup/json-schemas/link';
import { plural } from '@/lib/system/words';

export const schemas: Area = {
  id: 'schemas',
  title: 'Schemas',
  check(exam) {
    packsOf(exam);
    const stale = staleCopies(filesOfWorkspace(exam.knowledge));
    for (const { file, before } of stale) {
      exam.report('warning', {
        message:
          before === null
            ? 'A file names this schema copy, which is absent, so editors check nothing.'
            : "This schema copy is not this deck's, so editors check by other rules.",
        next: 'Write the copies anew, and commit them.',
        command: 'deck schema write',
        source: { file },
      });
    }
    return `${plural(stale.length, 'schema copy', 'schema copies')} out of date`;
  },
};
