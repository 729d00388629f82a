import { rmSync } from 'node:fs';
import path from 'node:path';
import { callIn } from '@/e2e/support/fixtures';
import { showBundle } from '@/lib/operations/bundles/show';
import { waive } from '@/lib/operations/bundles/waivers';
import { runGates } from '@/lib/operations/gates/run';
import { setToggle, unsetToggle } from '@/lib/operations/toggles/set';
import { DeckError } from '@/lib/system/errors';
import { judge } from './judge';
import { randomFrom } from './random';
import { headsOf, isOnBase } from './work';
import { COLLECTION, openWorld, PACK, TASK } from './world';

/** deck said something that the judge does not bear out. */
export class Disagreement extends Error {
  constructor(kind, message) {
    super(message);
    this.kind = kind;
  }
}

/** One seed's world, the record of what was done in it, and deck as an agent calls it there. */
export function openHistory(seed) {
  const random = randomFrom(seed);
  // In turn, so that a few seeds cover every pairing.
  const [isMonorepo, hasRemote, isHonest] = [seed % 2 === 0, seed % 4 < 2, seed % 3 === 0];
  const world = openWorld({ isMonorepo, hasRemote, usesVariables: !isMonorepo && random.chance(0.35) });
  const { box, checkouts } = world;
  const named = new Set();
  let count = 0;

  /** Gives the reason if deck refuses. */
  async function tryCall(operation, input, where = {}) {
    try {
      await callIn(box, operation, input, { role: 'agent', ...where });
      return null;
    } catch (error) {
      if (!(error instanceof DeckError)) throw error;
      history.note(`    refused: ${error.message}`);
      return error.message;
    }
  }

  const history = {
    ...world,
    random,
    isHonest,
    branch: random.chance(0.7) ? `${TASK}-cart` : 'cart',
    /** The checkout whose commit makes a branch without the id the task's. */
    anchor: null,
    hasEditedPolicy: false,
    /** The toggles that have a value for the task. */
    chosen: new Set(),
    moves: [],
    lines: [],
    verdict: null,
    judged: { verdicts: 0, checks: 0 },

    next: () => ++count,
    short: (dir) => path.relative(box.dir, dir),
    note: (line) => history.lines.push(line),

    write(dir, file, content, what = content) {
      history.note(`  write ${history.short(path.join(dir, file))}: ${what}`);
      box.write({ [path.join(dir, file)]: `${content}\n` });
    },

    remove(dir, file) {
      history.note(`  remove ${history.short(path.join(dir, file))}`);
      rmSync(path.join(dir, file), { force: true });
    },

    async run(input = {}, cwd = isMonorepo && random.chance(0.5) ? checkouts[0].work : box.root) {
      const request = { task: TASK, ...input };
      history.note(`  ${history.short(cwd)}$ deck gate run ${JSON.stringify(request)}`);
      const refusal = await tryCall(runGates, request, { cwd });
      if (!refusal && request.task === TASK) for (const unit of request.repos ?? []) named.add(unit);
      return refusal;
    },

    choose({ value, ...input }) {
      history.note(`  deck toggle ${value === null ? `unset ${input.id}` : `set ${input.id} ${value}`}`);
      history.chosen[value === null ? 'delete' : 'add'](input.id);
      const request = { task: TASK, ...input };
      return value === null ? tryCall(unsetToggle, request) : tryCall(setToggle, { ...request, value });
    },

    accept(blocker) {
      history.note(`  a lead: deck waive ${blocker}`);
      return tryCall(waive, { task: TASK, blocker, reason: 'The team decided so' }, { role: 'lead' });
    },

    judge: () =>
      judge({
        task: TASK,
        named,
        checkouts: checkouts.map((checkout) => ({
          folder: checkout.folder,
          dir: checkout.work,
          base: world.base,
          heads: headsOf(history, checkout),
          isOnBase: isOnBase(checkout),
        })),
        collection: COLLECTION,
        pack: PACK,
        scratch: box.dir,
        env: box.vars,
      }),

    /** deck's verdict. Every READY goes before the judge. */
    async look() {
      const { verdict } = await callIn(box, showBundle, { task: TASK }, { role: 'agent' });
      history.verdict = verdict;
      history.note(`  deck bundle: ${[verdict.state, ...verdict.blockers.map(({ id }) => id)].join(' ')}`);
      const ready = verdict.state === 'ready' || verdict.state === 'ready_with_waivers';
      if (ready) {
        const { conflicts, required, fails } = history.judge();
        history.judged.verdicts += 1;
        history.judged.checks += required.length;
        if (conflicts.length > 0)
          throw new Disagreement('READY over a conflict', `The merge conflicts in "${conflicts}".`);
        const failing = required.filter(fails);
        if (failing.length > 0)
          throw new Disagreement('READY over a failure', `After the merge these fail: ${failing.join(', ')}.`);
      }
      return { ...verdict, ready };
    },
  };
  return history;
}
