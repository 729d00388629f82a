import { quote } from 'shlex';
import type { Area, AreaContext, DatabaseState, Fault } from '@/lib/engine/doctor/area';
import { countsInWords, readPythonState } from '@/lib/engine/setup/python-state';
import { recordsDir, recordsHome } from '@/lib/engine/workspace/records-dir';
import { listOf, plural } from '@/lib/system/words';

export const recordsArea: Area = {
  id: 'records',
  title: 'Records',
  check(context) {
    const state = context.database();
    context.report('problem', ...(state ? databaseProblems(state) : []));
    context.report('warning', ...pythonRecordFaults(context), ...recordsInCheckoutFaults(context));
    if (!state) return 'no database yet; the first record makes it';
    if (state.damage) return 'the database cannot be used';
    if (!state.checked) {
      const message = 'The integrity of the database was not checked: at its size that would hold up every request.';
      context.report('not_tested', { message, next: 'Run "deck doctor" on this machine.' });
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

function pythonRecordFaults({ knowledge, imported }: AreaContext): Fault[] {
  const { stateDir } = knowledge.location;
  const { runs, samples, consultations, problems } = readPythonState(stateDir);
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

function recordsInCheckoutFaults({ knowledge }: AreaContext): Fault[] {
  const { stateDir } = knowledge.location;
  if (recordsDir(stateDir) !== stateDir || recordsHome(stateDir) === stateDir) return [];
  const next = `Stop "deck serve". The next command that reads them moves them to ${recordsHome(stateDir)}.`;
  const message = 'The records are still in the checkout, where "git clean" would delete them.';
  return [{ message, next, command: 'deck activity', source: { file: stateDir } }];
}

export const loginArea: Area = {
  id: 'login',
  title: 'Login',
  async check({ knowledge, team, net, report }) {
    const state = await team();
    if (!state) return `the records stay in ${recordsDir(knowledge.location.stateDir)}`;
    const { address, hasToken, waiting, refused } = state;
    if (waiting > 0) {
      const message = `${plural(waiting, 'record has', 'records have')} not reached the team server.`;
      report('warning', { message, next: 'Send what waits.', command: 'deck sync' });
    }
    if (refused > 0) {
      const message = `The team server refused ${plural(refused, 'record')}.`;
      report('warning', { message, next: 'Read why, then add --retry or --discard.', command: 'deck sync' });
    }
    if (!hasToken) {
      const message = `There is no token for ${address}.`;
      report('problem', { message, next: 'Log in, or set DECK_TOKEN.', command: `deck login ${quote(address)}` });
    } else if (net) return `${await state.whoAmI()} at ${address}`;
    else report('not_tested', { message: 'The team server was not asked.', next: 'Run "deck doctor --net".' });
    return `the records go to ${address}`;
  },
};
