import path from 'node:path';
import * as z from 'zod';
import { consultationRows, putConsultation } from '@/db/queries/consultations';
import { publishedText } from '@/lib/engine/consultations/published';
import { publishedDir } from '@/lib/engine/packs/load';
import { defineOperation } from '@/lib/operations/operation';
import { MAY } from '@/lib/operations/roles';
import { ConsultationStore, LOCAL } from '@/lib/operations/shared/consultation-store';
import { intoInput, requireTargetPack } from '@/lib/operations/shared/target-pack';
import { DeckError } from '@/lib/system/errors';
import { applyFiles, planText } from '@/lib/system/file-plan';
import { consultationIdInput, quotedQuestion } from './show';

export const publishConsultation = defineOperation({
  name: 'ask.publish',
  summary: 'Move a consultation into a pack, where the team can read and answer it',
  roles: MAY.work,
  action: 'publish a question in a pack',
  runs: 'records',
  input: z.object({ id: consultationIdInput, ...intoInput }),
  output: z.object({ id: z.string(), task: z.string().nullable(), pack: z.string(), file: z.string() }),
  api: {
    route: 'POST /questions/{id}/publish',
    about: 'As `deck ask publish`. `into` is the name of a pack.',
    body: ['into'],
  },
  audit: { intent: ({ id }) => ({ subject: id }), outcome: ({ id, task, pack }) => ({ id, task, pack }) },
  wording: {
    verb: ['publish', 'published'],
    object: (act) => `${quotedQuestion(act)} in ${act.get('pack') || 'a pack'}`,
    about: 'question',
  },
  async run(context, { id: given, ...into }) {
    const db = await context.records();
    const { id, task, _origin, _path } = (await ConsultationStore.of(context)).require(given);
    const [row] = consultationRows(db, { id });
    if (!row || _origin !== LOCAL)
      throw new DeckError('conflict', `It is published already, in ${_origin}.`, 'Commit that file to share it.', {
        file: _path,
      });
    const pack = requireTargetPack(context, into);
    const planned = planText(path.join(publishedDir(pack.dir), `${id}.json`), publishedText(row.record));
    if (planned.before !== null)
      throw new DeckError(
        'conflict',
        `${pack.name} has a consultation with this id already.`,
        'Compare the two, and keep one.',
        { file: planned.file },
      );
    await applyFiles([planned]);
    // Read again: an answer may have come while the file was written.
    const [now = row] = consultationRows(db, { id });
    putConsultation(db, { ...now, published: true });
    await applyFiles([planText(planned.file, publishedText(now.record), true)]);
    return { id, task, pack: pack.name, file: planned.file };
  },
});
