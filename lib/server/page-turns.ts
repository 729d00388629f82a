import type { IncomingMessage, ServerResponse } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';

/** A page that waits for git or a tracker must not hold up the next. */
const LONGEST_TURN_MS = 1000;
/** Fewer calls than this at once leave the process time enough for pages. */
const BUSY_CALLS = 8;

/**
 * One process draws the pages and takes the runs, and a page costs many runs. So while calls that write pile up, pages
 * are drawn one at a time. Returns what a request awaits before it is handled.
 */
export function pageTurns(): (request: IncomingMessage, response: ServerResponse) => Promise<unknown> {
  let writing = 0;
  let last: Promise<unknown> = Promise.resolve();
  return async ({ method, url = '' }, response) => {
    const closed = new Promise((resolve) => response.once('close', resolve));
    if (method !== 'GET') {
      writing++;
      closed.then(() => writing--);
      return;
    }
    if (writing < BUSY_CALLS || /^\/(api|_next)\//.test(url)) return;
    const turn = last;
    last = turn.then(() => Promise.race([closed, sleep(LONGEST_TURN_MS, null, { ref: false })]));
    await turn;
  };
}
