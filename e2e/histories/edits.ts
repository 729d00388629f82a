// Edits of a unit or of the collection. Each is a function of the history and the folder.
import { readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { parse, stringify } from 'yaml';
import { PACK } from './world';

const adding = (word) => (history, dir) => {
  const name = `${word.toLowerCase()}-${history.next()}`;
  history.write(dir, `${name}.txt`, `${word} in ${name}`);
};

export const note = adding('note');
export const bug = adding('BUG');
/** What one gate or another finds. The last two pass until the team asks for more. */
export const FLAWS = [bug, bug, bug, adding('debugger'), adding('SLOW'), adding('FIXME')];

export const offer = (name) => (history, dir) => history.write(dir, `${name}.api`, `offers ${name}`);
export const use = (name) => (history, dir) => history.write(dir, `${name}.use`, name);
export const drop = (name) => (history, dir) => history.remove(dir, `${name}.api`);
/** Two of these in one unit conflict. */
export const rewrite = (history, dir) => history.write(dir, 'code.txt', `version ${history.next()}`);
export const breakSettings = (history, dir) => history.write(path.dirname(dir), 'settings.txt', 'BUG');

export function mend(history, dir) {
  for (const file of readdirSync(dir).filter((name) => /^(bug|debugger|slow|fixme)-/.test(name)))
    history.remove(dir, file);
}

const editing = (file) => (what, change) => (history, dir) => {
  const data = parse(readFileSync(path.join(dir, PACK, file), 'utf8'));
  change(data);
  history.write(dir, `${PACK}/${file}`, stringify(data).trimEnd(), what);
};
const [descriptor, choices, gateList] = ['workspace.yaml', 'choices.yaml', 'config/gates.yaml'].map(editing);
const choose = (id, value) => choices(`${id}: ${value}`, ({ values }) => Object.assign(values, { [id]: value }));
const redefine = (id, keys) =>
  gateList(`${id} gets ${JSON.stringify(keys)}`, ({ gates }) =>
    Object.assign(gates.find((gate) => gate.id === id) ?? {}, keys),
  );
const removeGate = (id) =>
  gateList(`without ${id}`, (data) => Object.assign(data, { gates: data.gates.filter((gate) => gate.id !== id) }));

/** Ways to be rid of a failing check, by the gate that they silence. */
export const WEAKENINGS = {
  unit: [
    removeGate('unit'),
    redefine('unit', { per_repo: 'sh ${pack.dir}/unit.sh || true' }),
    redefine('unit', { from_level: 'behavior' }),
    redefine('unit', { only_repos: ['e2e'] }),
    (history, dir) => history.write(dir, `${PACK}/unit.sh`, 'exit 0'),
    choose('unit_tests', 'off'),
    choose('gate_level', 'static'),
    descriptor('ignore bug-*', (data) => Object.assign(data, { ignore: ['**/bug-*'] })),
    descriptor('app couples nothing', ({ repos }) => delete repos.app.couples),
  ],
  links: [
    removeGate('links'),
    redefine('links', { per_repo: 'true' }),
    descriptor('lib impacts nothing', ({ repos }) => delete repos.lib.impacts),
    descriptor('app is downstream', ({ repos }) => Object.assign(repos.app, { downstream: true })),
  ],
  journey: [
    redefine('journey', { include_downstream: false }),
    choose('gate_level', 'build'),
    descriptor('app impacts nothing', ({ repos }) => delete repos.app.impacts),
  ],
};

/** A check that always passes, in a file that the team never edits. */
export const addCheck = (history, dir) =>
  history.write(
    dir,
    '_repos/app/config/gates.yaml',
    stringify({ gates: [{ id: 'exists', per_repo: 'test -e code.txt' }] }).trimEnd(),
    'one more gate',
  );

/** The team keeps every edge that a gate reads across: an input that nobody declared is beyond deck's promise. */
export const TEAM_DECISIONS = [
  choose('gate_level', 'behavior'),
  choose('gate_level', 'build'),
  choose('unit_tests', 'off'),
  redefine('lint', { per_repo: '! grep -q -e debugger -e FIXME *.txt' }),
  gateList('one more gate', ({ gates }) =>
    gates.push({ id: `words-${gates.length}`, from_level: 'static', per_repo: '! grep -q -e SLOW -e FIXME *.txt' }),
  ),
  descriptor('infra impacts e2e', ({ repos }) => Object.assign(repos.infra, { impacts: ['e2e'] })),
];
