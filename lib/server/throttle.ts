import type { IncomingMessage, ServerResponse } from 'node:http';
import { setImmediate as nextRound, setTimeout as sleep } from 'node:timers/promises';

/** A page that waits for git or a tracker must not hold up the next. */
const LONGEST_PAGE_MS = 1000;
/** Fewer calls than this at once leave the process time enough for pages. */
const BUSY_CALLS = 8;
const WRITES_PER_ROUND = 3;

/**
 * One process draws the pages and takes the runs. A page needs many rounds of the event loop and a run needs one, so
 * only a few writes start in each round. While they pile up, pages are drawn one at a time, or they would win.
 * Returns what a request awaits before it is handled.
 */
export function createThrottle(): (request: IncomingMessage, response: ServerResponse) => Promise<unknown> {
  let writing = 0;
  const lanes = Array.from({ length: WRITES_PER_ROUND }, () => Promise.resolve());
  let last: Promise<unknown> = Promise.resolve();
  return async ({ method, url = '' }, response) => {
    const closed = new Promise((resolve) => response.once('close', resolve));
    if (method !== 'GET') {
      writing++;
      closed.then(() => writing--);
      const round = Promise.resolve(lanes.shift()).then(() => nextRound());
      lanes.push(round);
      return round;
    }
    if (writing < BUSY_CALLS || /^\/(api|_next)\//.test(url)) return;
    const before = last;
    last = before.then(() => Promise.race([closed, sleep(LONGEST_PAGE_MS, null, { ref: false })]));
    await before;
  };
}
