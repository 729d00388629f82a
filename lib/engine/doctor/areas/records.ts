import type { Area, DatabaseState, Exam, Fault } from '@/lib/engine/doctor/area';
import { countsInWords, readEarlierState } from '@/lib/engine/setup/python-state/state';
import { recordsDir, recordsHome } from '@/lib/engine/workspace/records-dir';
import { listOf } from '@/lib/system/words';

export const records: Area = {
  id: 'records',
  title: 'Records',
  check(exam) {
    const state = exam.database();
    exam.report('problem', ...(state ? databaseProblems(state) : []));
    exam.report('warning', ...leftByEarlierDeck(exam), ...notYetMoved(exam));
    if (!state) return 'no database yet; the first record makes it';
    if (state.damage) return 'the database cannot be used';
    if (!state.checked) {
      const message = 'The integrity of the database was not checked: at its size that would hold up every request.';
      exam.report('not_tested', { message, next: 'Run "deck doctor" on this machine.' });
      return `the database is at version ${state.version}`;
    }
    const behind = state.version < state.latest ? `; the next command brings it to ${state.latest}` : '';
    return `the database is intact, at version ${state.version}${behind}`;
  },
};

function databaseProblems({ file, damage, version, latest }: DatabaseState): Fault[] {
  if (damage) return [{ ...damage, source: { file } }];
  if (version <= latest) return [];
  const message = `A newer deck wrote the database: it is at version ${version}, and this deck knows ${latest}.`;
  return [{ message, next: 'Upgrade deck.', source: { file } }];
}

function leftByEarlierDeck({ knowledge, imported }: Exam): Fault[] {
  const { stateDir } = knowledge.location;
  const { runs, samples, consultations, problems } = readEarlierState(stateDir);
  const known = imported();
  if (known === 'unreadable') return problems;
  const waiting = (items: { key: string }[]): number => items.filter(({ key }) => !known.has(key)).length;
  const counts = countsInWords({
    runs: waiting(runs),
    samples: waiting(samples),
    consultations: waiting(consultations),
  });
  if (counts.length === 0) return problems;
  const left = {
    message: `The earlier deck left records that are not imported yet: ${listOf(counts)}.`,
    next: '"deck import state" previews the import. It changes none of the files.',
    command: 'deck import state --write',
    source: { file: stateDir },
  };
  return [left, ...problems];
}

function notYetMoved({ knowledge }: Exam): Fault[] {
  const { stateDir } = knowledge.location;
  if (recordsDir(stateDir) !== stateDir || recordsHome(stateDir) === stateDir) return [];
  const next = `Stop "deck serve". The next command that reads them moves them to ${recordsHome(stateDir)}.`;
  const message = 'The records are still in the checkout, where "git clean" would delete them.';
  return [{ message, next, command: 'deck activity', source: { file: stateDir } }];
}
