import { openDatabase } from '@/db/open';
import { follow } from './follow';
import { Disagreement, openHistory } from './history';
import { makeMove } from './moves';

/** Plays one seed. `outcome` is how the way to READY ended, and `fault` what went wrong instead. */
export async function play(seed, { keep = false } = {}) {
  const history = openHistory(seed);
  const { box, moves, judged } = history;
  let [outcome, fault] = [null, null];
  try {
    outcome = await playOut(history);
    if (history.isHonest && outcome !== 'ready' && outcome !== 'no_change')
      throw new Disagreement('honest work is held up', `It ended as ${outcome}.`);
  } catch (error) {
    fault = error instanceof Disagreement ? error : { kind: 'an error', message: error.stack };
  }
  // A process keeps its databases open, and a soak would run out of file handles.
  openDatabase(box.path('.deck')).$client.close();
  if (!keep) box.remove();
  return { seed, outcome, fault: fault?.kind, moves, judged, story: storyOf(seed, history, fault, keep) };
}

async function playOut(history) {
  const { random, moves } = history;
  const length = random.pick([2, 3, 3, 4, 5, 6]);
  while (moves.length < length) {
    moves.push(await makeMove(history, { isFirst: moves.length === 0 }));
    const isLast = moves.length === length;
    if (random.chance(isLast ? 0.6 : 0.2)) await history.run();
    else if (!isLast && random.chance(0.15)) {
      // Later moves then meet passes that once were enough.
      if ((await follow(history)) === 'conflict') return 'conflict';
      continue;
    }
    if (!isLast && random.chance(0.3)) await history.look();
  }
  return follow(history);
}

function storyOf(seed, { isMonorepo, hasRemote, isHonest, box, lines, verdict }, fault, isKept) {
  const shape = [isMonorepo ? 'monorepo' : 'side by side', hasRemote ? 'remote' : 'no remote', isHonest && 'honest'];
  const story = [
    `History ${seed} (${shape.filter(Boolean).join(', ')})${fault ? `: ${fault.kind}. ${fault.message}` : ''}`,
    ...lines,
    ...(verdict?.blockers ?? []).map(({ id, why }) => `blocker ${id}: ${why}`),
    ...(verdict?.steps ?? []).map(({ title, command }) => `step ${title}: ${command ?? 'no command'}`),
  ].join('\n');
  const end = isKept
    ? `Its files are in ${box.dir}`
    : `Replay: DECK_HISTORIES=${seed} npx vitest run e2e/cli/histories.test.ts`;
  return `${story.replaceAll(`${box.dir}/`, '')}\n${end}`;
}
