// Does what the way to READY says, as an agent would, until it ends.
import { spawnSync } from 'node:child_process';
import path from 'node:path';
import { parseArgs } from 'node:util';
import { split } from 'shlex';
import { Disagreement } from './history';
import * as work from './work';
import { COLLECTION, PACK, TASK, UNITS } from './world';

const ROUNDS = 10;
const text = { type: 'string' };
const FLAGS = { task: text, level: text, why: text, at: text, stale: { type: 'boolean' } };

/** Gives `ready`, `failed`, `conflict` or `no_change`, and only when the judge agrees. */
export async function follow(history) {
  history.note('follow the way to READY:');
  for (let round = 0; round < ROUNDS; round++) {
    const { ready, blockers, steps } = await history.look();
    if (ready) return 'ready';
    const of = (kind) => blockers.filter((blocker) => blocker.kind === kind);
    if (of('weakened').length > 0 && (await undoWeakening(history))) continue;
    if (of('dirty').filter(({ link }) => commitFiles(history, link.repo)).length > 0) continue;

    if (['conflict', 'failed', 'no_commit'].some((kind) => of(kind).length > 0)) {
      const { conflicts, fails, isEmpty } = history.judge();
      if (of('conflict').length > 0 && conflicts.length > 0) return 'conflict';
      if (of('failed').some(({ id }) => fails(id.slice('failed:'.length)))) return 'failed';
      if (of('no_commit').length > 0 && isEmpty) return 'no_change';
    }

    const commands = steps.flatMap(({ command }) => (command && !command.startsWith('deck waive') ? command : []));
    for (const command of commands) {
      const refusal = await carryOut(history, command);
      if (!refusal) continue;
      if (/\bmerge\b/.test(command) && history.judge().conflicts.length > 0) return 'conflict';
      throw new Disagreement('a step fails', `${command}\n${refusal}`);
    }
    if (commands.length > 0) continue;
    // With no remote, a failed check that the team itself has since redefined waits for a lead.
    if (history.hasRemote || of('weakened').length === 0 || !history.moves.includes('the team decides')) break;
    for (const { id } of of('weakened')) await history.accept(id);
  }
  const { isEmpty, files } = history.judge();
  // A task that edits only the collection has nothing to pass.
  if (isEmpty && files.length > 0) return 'no_change';
  throw new Disagreement('no way to READY', 'The steps end neither at READY nor at a real failure.');
}

/** Gives the reason if the command fails. */
async function carryOut(history, command) {
  if (command.startsWith('git -C ')) {
    history.note(`  $ ${command}`);
    const { box } = history;
    const { status, stdout, stderr } = spawnSync('sh', ['-c', command], { cwd: box.home, env: box.vars });
    return status === 0 ? null : `exit ${status}: ${stdout}${stderr}`;
  }
  const { values, positionals } = parseArgs({ args: split(command), options: FLAGS, allowPositionals: true });
  const [id, value] = positionals.slice(3);
  if (command.startsWith('deck gate run')) return history.run({ ...values });
  if (command.startsWith('deck toggle set')) return history.choose({ ...values, id, value });
  if (command.startsWith('deck toggle unset')) return history.choose({ ...values, id, value: null });
  return 'This is no command that a step may give.';
}

/** Commits what is uncommitted in a unit's checkout, or else in the collection's. Says whether there was any. */
function commitFiles(history, repo) {
  const unit = UNITS.includes(repo) ? repo : COLLECTION;
  if (!work.isDirty(history, history.checkoutOf(unit).work)) return false;
  const checkout = work.enter(history, unit, { mayUseMain: false });
  work.commitAll(history, checkout.work, `${TASK}: Commit the rest`);
  return true;
}

/** Takes back the task's choices and its edits of the team's pack. Says whether there were any. */
async function undoWeakening(history) {
  const { box, chosen, base } = history;
  const ids = [...chosen];
  for (const id of ids) await history.choose({ id, value: null });
  if (!history.hasEditedPolicy) return ids.length > 0;

  const checkout = history.checkoutOf(COLLECTION);
  const hasBegun = checkout.branches.length > 0;
  if (hasBegun) work.enter(history, COLLECTION);
  const dir = history.inside(checkout.work, COLLECTION);
  const teams = work.isOnBase(checkout)
    ? box.git(dir, 'rev-list', '-1', '--invert-grep', `--grep=${TASK}:`, 'HEAD', '--', PACK)
    : box.git(dir, 'merge-base', base, 'HEAD');
  const differs = (...commits) => box.git(dir, 'diff', '--name-only', ...commits, '--', PACK) !== '';
  const isCommitted = differs(teams, 'HEAD');
  if (!isCommitted && !differs(teams)) return ids.length > 0;
  work.git(history, dir, 'checkout', teams, '--', PACK);
  if (isCommitted) work.git(history, dir, 'commit', '-m', `${TASK}: Undo`, '--', path.join(dir, PACK));
  return true;
}
