import path from 'node:path';
import { quote } from 'shlex';
import type { Area, DatabaseState, Fault } from '@/lib/engine/doctor/area';
import { namesIn, readText } from '@/lib/system/files';
import { listOf, plural } from '@/lib/system/words';

const EARLIER = [
  // This deck's own exports name their run.
  {
    folder: 'gates',
    noun: 'gate record',
    is: (file: string) => file.endsWith('.json') && !readText(file)?.includes('"run":'),
  },
  { folder: 'metrics', noun: 'metric file', is: (file: string) => file.endsWith('.jsonl') },
  { folder: 'consultations', noun: 'consultation', is: (file: string) => file.endsWith('.json') },
];

export const records: Area = {
  id: 'records',
  title: 'Records',
  check({ knowledge, database, report }) {
    const { stateDir } = knowledge.location;
    const state = database();
    report('problem', ...(state ? databaseProblems(state) : []));
    for (const { folder, noun, is } of EARLIER) {
      const dir = path.join(/* turbopackIgnore: true */ stateDir, folder);
      const names = namesIn(dir).filter((name) => is(path.join(/* turbopackIgnore: true */ dir, name)));
      if (names.length === 0) continue;
      const aside = path.join(stateDir, 'earlier', folder);
      report('warning', {
        message: `The earlier deck left ${plural(names.length, noun)} here: ${listOf(names, 3)}. This deck does not read them, and no bundle counts them.`,
        next:
          folder === 'gates'
            ? "Move them aside to keep them: a task's next run overwrites its file."
            : 'Move them aside to keep them.',
        command: `mkdir -p ${quote(aside)} && (cd ${quote(dir)} && mv -n -- ${names.map(quote).join(' ')} ${quote(aside)})`,
        source: { file: dir },
      });
    }
    if (!state) return 'no database yet; the first record makes it';
    if (state.damage) return 'the database failed its integrity check';
    const behind = state.version < state.latest ? `; the next command brings it to ${state.latest}` : '';
    return `the database is intact, at version ${state.version}${behind}`;
  },
};

function databaseProblems({ file, damage, version, latest }: DatabaseState): Fault[] {
  if (damage) {
    const next =
      'Stop "deck serve", and run "deck restore BACKUP --replace". Moving the file away, with its -wal and -shm files, starts empty records.';
    return [{ message: `The database is damaged: ${damage}.`, next, source: { file } }];
  }
  if (version <= latest) return [];
  const message = `A newer deck wrote the database: it is at version ${version}, and this deck knows ${latest}.`;
  return [{ message, next: 'Upgrade deck.', source: { file } }];
}
