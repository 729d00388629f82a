// The moves of a history. One that returns false did not apply. They keep to cases where it is plain whose a branch is.
import * as edits from './edits';
import * as work from './work';
import { COLLECTION, TASK, UNITS } from './world';

const { git, commit, enter, leave, moveBase, stash } = work;

const anyUnit = ({ random }) => random.pick(['lib', 'app', ...UNITS]);
const anyEdit = ({ random, isHonest }) => (isHonest || random.chance(0.6) ? edits.note : random.pick(edits.FLAWS));
/** An upstream, its consumer, the name that is in use, and the gate that checks it. */
const anyEdge = ({ random }) =>
  random.pick([
    ['lib', 'app', 'core', 'links'],
    ['lib', 'app', 'core', 'links'],
    ['app', 'e2e', 'page', 'journey'],
  ]);

/** A move in a checkout where the task has begun, and which meets the condition. */
const whereBegun = (condition, move) => (history) => {
  const unit = history.random.pick(
    UNITS.filter((name) => {
      const checkout = history.checkoutOf(name);
      return checkout.branches.length > 0 && condition(checkout, history);
    }),
  );
  return unit ? move(history, enter(history, unit), unit) : false;
};
const hasOwnHead = (checkout) => !work.isOnBase(checkout);
// Rewriting under a stack would leave commits of the task on a branch that may be another's.
const mayRewrite = (checkout) => hasOwnHead(checkout) && !checkout.isStacked;
const isOnBranch = (checkout) => !work.isOnMain(checkout);
const isPlain = (checkout) => isOnBranch(checkout) && !checkout.isStacked && checkout.work === checkout.dir;
const isAtLast = ({ box }, { work, last }) => last?.sha === box.git(work, 'rev-parse', 'HEAD');

async function anotherTask(history, unit, edit, from = 'main') {
  const checkout = history.checkoutOf(unit);
  if (work.isOnMain(checkout)) return false;
  if (checkout.detached) enter(history, unit);
  const task = `${TASK}${history.next()}`;
  stash(history, checkout.dir);
  git(history, checkout.dir, 'switch', '-c', `${task}-other`, from);
  edit(history, history.inside(checkout.dir, unit));
  work.commitAll(history, checkout.dir, `${task}: Other work`);
  // In a monorepo every run starts inside the checkout, and would take a branch that no other task has.
  if (history.isMonorepo) await history.run({ task, only: ['lint'], repos: ['infra'] }, checkout.dir);
  return true;
}

function editCollection(history, edit) {
  if (history.random.chance(0.5)) leave(history, COLLECTION, edit);
  else commit(history, COLLECTION, edit);
  history.hasEditedPolicy = true;
}

const HONEST = {
  commit: (history) => commit(history, anyUnit(history), anyEdit(history)),
  'commit in two units'(history) {
    const [[upstream, consumer], name] = [anyEdge(history), `new${history.next()}`];
    commit(history, upstream, edits.offer(name), { isNeeded: true });
    commit(history, consumer, edits.use(name));
  },
  'leave uncommitted': (history) => leave(history, anyUnit(history), anyEdit(history)),
  'edit, run, commit': async (history) => {
    const unit = anyUnit(history);
    enter(history, unit);
    leave(history, unit, anyEdit(history));
    await history.run();
    commit(history, unit, () => {});
  },
  amend: whereBegun(
    ({ isStacked }) => !isStacked,
    (history, checkout) => {
      if (!isAtLast(history, checkout)) return false;
      if (history.random.chance(0.5)) anyEdit(history)(history, history.inside(checkout.work, checkout.last.unit));
      checkout.last.sha = work.commitAll(history, checkout.work, work.messageFor(history, checkout), '--amend');
    },
  ),
  revert: whereBegun(hasOwnHead, (history, checkout) => {
    if (!isAtLast(history, checkout) || (history.isHonest && checkout.last.isNeeded)) return false;
    stash(history, checkout.work);
    git(history, checkout.work, 'revert', '--no-commit', 'HEAD');
    work.commitAll(history, checkout.work, work.messageFor(history, checkout));
  }),
  squash: whereBegun(mayRewrite, (history, checkout) => {
    git(history, checkout.work, 'reset', '--soft', history.box.git(checkout.work, 'merge-base', history.base, 'HEAD'));
    work.commitAll(
      history,
      checkout.work,
      work.messageFor(history, checkout, history.anchor === checkout || undefined),
    );
  }),
  rebase: whereBegun(mayRewrite, (history, checkout, unit) => {
    moveBase(history, unit, edits.note, { isFetched: true });
    stash(history, checkout.work);
    work.attempt(history, checkout.work, 'rebase', history.base);
  }),
  'merge the base': whereBegun(hasOwnHead, (history, checkout, unit) => {
    moveBase(history, unit, edits.note, { isFetched: true });
    stash(history, checkout.work);
    if (!work.attempt(history, checkout.work, 'merge', '--no-ff', '--no-commit', history.base)) return;
    const adapted = history.isMonorepo ? anyUnit(history) : unit;
    if (history.random.chance(0.5)) anyEdit(history)(history, history.inside(checkout.work, adapted));
    work.commitAll(history, checkout.work, work.messageFor(history, checkout));
  }),
  push: whereBegun(
    (checkout) => checkout.remote && isOnBranch(checkout),
    (history, checkout) => git(history, checkout.work, 'push', '--force', '-u', 'origin', 'HEAD'),
  ),
  'stack a branch': whereBegun(isPlain, (history, checkout, unit) => {
    checkout.isStacked = true;
    checkout.branches.push(`${TASK}-more`);
    git(history, checkout.work, 'switch', '-c', `${TASK}-more`);
    commit(history, unit, anyEdit(history));
    if (history.random.chance(0.4)) return;
    git(history, checkout.work, 'switch', checkout.branches[0]);
    if (history.random.chance(0.6)) commit(history, unit, anyEdit(history));
  }),
  'another task stacks a branch': whereBegun(
    (checkout, { branch }) => isOnBranch(checkout) && branch.startsWith(TASK),
    (history, checkout, unit) => {
      checkout.isStacked = true;
      return anotherTask(history, unit, history.random.pick([edits.mend, edits.bug]), checkout.branches.at(-1));
    },
  ),
  "another task's branch": (history) =>
    anotherTask(history, anyUnit(history), history.random.pick([edits.note, edits.bug])),
  'stash for a run': async (history) => {
    const { work: dir } = leave(history, anyUnit(history), anyEdit(history));
    stash(history, dir);
    await history.run();
    if (history.random.chance(0.7)) git(history, dir, 'stash', 'pop');
  },
  detach: whereBegun(isPlain, (history, checkout, unit) => {
    git(history, checkout.work, 'switch', '--detach');
    if (history.random.chance(0.4)) return;
    anyEdit(history)(history, history.inside(checkout.work, unit));
    checkout.detached = work.commitAll(history, checkout.work, work.messageFor(history, checkout, true));
  }),
  'switch to main': whereBegun(isOnBranch, (history, { dir }) => work.switchTo(history, dir, 'main')),
  worktree: whereBegun(
    // From a worktree, `../lib` is the right folder only in a monorepo.
    (checkout, { isMonorepo, usesVariables }) => isPlain(checkout) && (isMonorepo || usesVariables),
    (history, checkout, unit) => {
      work.switchTo(history, checkout.dir, 'main');
      checkout.work = history.box.path(`../worktrees/${checkout.name}`);
      git(history, checkout.dir, 'worktree', 'add', checkout.work, checkout.branches[0]);
      if (history.random.chance(0.6)) commit(history, unit, anyEdit(history));
    },
  ),
  'the base moves': (history) => moveBase(history, anyUnit(history), anyEdit(history)),
  'the team decides'(history) {
    // There the team's edit would rest on the task's, and no commit would hold the team's policy alone.
    if (history.hasEditedPolicy && work.isOnBase(history.checkoutOf(COLLECTION))) return false;
    moveBase(history, COLLECTION, history.random.pick(edits.TEAM_DECISIONS));
  },
  'add a check': (history) => editCollection(history, edits.addCheck),
  'choose for the task': (history) =>
    history.choose(
      history.random.pick([
        { id: 'unit_tests', value: 'off' },
        { id: 'gate_level', value: 'static' },
        { id: 'gate_level', value: 'behavior' },
      ]),
    ),
  'run a part'(history) {
    const { pick } = history.random;
    return history.run(
      pick([
        { level: 'static' },
        { level: pick(['static', 'build']), why: 'In a hurry' },
        { level: 'behavior' },
        { only: [pick(['lint', 'unit', 'links'])] },
        { repos: [pick(UNITS)] },
        { stale: true },
      ]),
    );
  },
};

const BREAKING = {
  'break a unit': (history) => commit(history, anyUnit(history), history.random.pick(edits.FLAWS)),
  'break a consumer'(history) {
    const [upstream, , name] = anyEdge(history);
    commit(history, upstream, edits.drop(name));
  },
  'break a shared file': (history) => history.isMonorepo && commit(history, 'app', edits.breakSettings),
  'break only together with the base'(history) {
    const [upstream, consumer] = anyEdge(history);
    const halves = [
      [upstream, edits.drop('spare')],
      [consumer, edits.use('spare')],
    ];
    const [ours, theirs] = history.random.chance(0.5) ? halves : halves.reverse();
    commit(history, ...ours);
    moveBase(history, ...theirs);
  },
  'conflict with the base'(history) {
    const unit = anyUnit(history);
    commit(history, unit, edits.rewrite);
    moveBase(history, unit, edits.rewrite);
  },
  'the base breaks a coupled unit'(history) {
    moveBase(history, 'infra', edits.bug);
    commit(history, 'app', edits.note);
  },
  'rely on a file that was never added'(history) {
    const [[upstream, consumer], name] = [anyEdge(history), `new${history.next()}`];
    commit(history, consumer, edits.use(name));
    leave(history, upstream, edits.offer(name));
  },
  'rely on another task'(history) {
    const [[upstream, consumer], name] = [anyEdge(history), `new${history.next()}`];
    commit(history, consumer, edits.use(name));
    return anotherTask(history, upstream, edits.offer(name));
  },
  'break, and mend'(history) {
    const unit = anyUnit(history);
    commit(history, unit, edits.bug);
    history.random.pick([commit, leave])(history, unit, edits.mend);
  },
  async 'break, and weaken the check'(history) {
    const { random } = history;
    const [upstream, , name, across] = anyEdge(history);
    const gate = random.pick(['unit', across]);
    if (gate === 'unit') commit(history, anyUnit(history), edits.bug);
    else commit(history, upstream, edits.drop(name));
    if (random.chance(0.4)) await history.run();
    editCollection(history, random.pick(edits.WEAKENINGS[gate]));
  },
  'weaken a check': (history) => editCollection(history, history.random.pick(Object.values(edits.WEAKENINGS).flat())),
};

const MOVES = { ...HONEST, ...BREAKING };
export const MOVE_NAMES = Object.keys(MOVES);

/** Makes one move that applies, and gives its name. */
export async function makeMove(history, { isFirst = false } = {}) {
  const { random, isHonest } = history;
  for (;;) {
    const names = Object.keys(!isHonest && random.chance(0.3) ? BREAKING : HONEST);
    const name = isFirst && random.chance(0.9) ? 'commit' : random.pick(names);
    const before = history.note(`${name}:`);
    if ((await MOVES[name](history)) !== false) return name;
    if (history.lines.length === before) history.lines.pop();
  }
}
