// What a person does in git. It keeps the test's own record of which heads are the task's.
import { COLLECTION, TASK } from './world';

export const branchAt = ({ box }, dir) => box.git(dir, 'branch', '--show-current');
export const isDirty = ({ box }, dir) => box.git(dir, 'status', '--porcelain') !== '';
export const isOnMain = ({ branches }) => branches.includes('main');
/** With no remote, only its message tells a commit of the task on main from the team's. */
export const isOnBase = (checkout) => isOnMain(checkout) && !checkout.remote;

/** Runs git in a working copy, and notes it in the history. */
export function git(history, dir, ...args) {
  history.note(`  ${history.short(dir)}$ git ${args.join(' ')}`);
  return history.box.git(dir, ...args);
}

/** A merge, rebase or revert, given up if it stops halfway. */
export function attempt(history, dir, verb, ...args) {
  try {
    git(history, dir, verb, ...args);
    return true;
  } catch {
    git(history, dir, verb, '--abort');
    return false;
  }
}

export function stash(history, dir) {
  const hasWork = isDirty(history, dir);
  if (hasWork) git(history, dir, 'stash', '-u');
  return hasWork;
}

export function switchTo(history, dir, branch) {
  if (branchAt(history, dir) === branch) return;
  stash(history, dir);
  git(history, dir, 'switch', branch);
}

export function commitAll(history, dir, message, ...flags) {
  history.box.git(dir, 'add', '-A');
  git(history, dir, 'commit', '--allow-empty', ...flags, '-m', message);
  return history.box.git(dir, 'rev-parse', 'HEAD');
}

export function messageFor(history, checkout, withId = history.random.chance(0.5)) {
  return `${withId || isOnBase(checkout) ? `${TASK}: ` : ''}Change ${history.next()}`;
}

/** Stands on one of the task's heads in the unit's checkout, which it starts if there is none. */
export function enter(history, unit, { mayUseMain = true } = {}) {
  const checkout = history.checkoutOf(unit);
  const { work, branches, detached } = checkout;
  const current = branchAt(history, work);
  if (branches.length === 0) begin(history, checkout, unit, current, mayUseMain);
  else if (detached && current === '') git(history, work, 'switch', '-C', branches[0]);
  else if (!branches.includes(current)) switchTo(history, work, branches.at(-1));
  if (detached && current !== '') git(history, work, 'merge', '--no-edit', detached);
  checkout.detached = null;
  return checkout;
}

function begin(history, checkout, unit, current, mayUseMain) {
  const { random, branch, isHonest } = history;
  const { dir } = checkout;
  if (mayUseMain && random.chance(0.2)) {
    switchTo(history, dir, 'main');
    checkout.branches.push('main');
    return;
  }
  const isNamed = branch.startsWith(TASK);
  const isAnothers = current !== '' && current !== 'main';
  if (isAnothers && (isHonest || !isNamed || random.chance(0.5))) switchTo(history, dir, 'main');
  git(history, dir, 'switch', '-c', branch);
  checkout.branches.push(branch);
  if (isNamed || history.anchor) return;
  // One commit makes this branch the task's, and branches of the same name in other checkouts with it.
  history.anchor = checkout;
  history.write(history.inside(dir, unit), unit === COLLECTION ? 'NOTES' : 'plan.txt', `The plan for ${unit}`);
  commitAll(history, dir, messageFor(history, checkout, true));
}

/** Commits an edit for the task. An edit is a function of the history and the unit's folder. */
export function commit(history, unit, edit, { withId = undefined, isNeeded = false } = {}) {
  const checkout = enter(history, unit);
  edit(history, history.inside(checkout.work, unit));
  const sha = commitAll(history, checkout.work, messageFor(history, checkout, withId));
  checkout.last = { sha, unit, isNeeded };
  return checkout;
}

/** Edits and commits nothing: on the task's head, or on main where the task has not been. */
export function leave(history, unit, edit) {
  const checkout = history.checkoutOf(unit);
  if (checkout.branches.length > 0) enter(history, unit);
  else switchTo(history, checkout.dir, 'main');
  edit(history, history.inside(checkout.work, unit));
  return checkout;
}

/** A teammate's commit on the base. */
export function moveBase(history, unit, edit, { isFetched = history.random.chance(0.85) } = {}) {
  const { dir, remote } = history.checkoutOf(unit);
  const land = (where) => {
    edit(history, history.inside(where, unit));
    commitAll(history, where, `Teamwork ${history.next()}`);
  };
  if (remote) {
    land(remote);
    if (isFetched) git(history, dir, 'fetch');
  } else if (branchAt(history, dir) === 'main') {
    stash(history, dir);
    land(dir);
  } else {
    const desk = history.box.path('../teammate');
    history.box.git(dir, 'worktree', 'add', desk, 'main');
    land(desk);
    history.box.git(dir, 'worktree', 'remove', desk);
  }
}

/** The task's heads in a checkout, as the test knows them. */
export function headsOf(history, { work, branches, detached }) {
  if (!detached) return branches;
  return [...branches, detached, ...(branchAt(history, work) === '' ? ['HEAD'] : [])];
}
