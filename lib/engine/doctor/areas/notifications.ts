import { quote } from 'shlex';
import type { Area } from '@/lib/engine/doctor/area';
import { isLoopback, runningAddress } from '@/lib/system/server-address';
import { plural } from '@/lib/system/words';

const OVERDUE_MS = 5 * 60_000;

export const notifications: Area = {
  id: 'notifications',
  title: 'Notifications',
  check({ knowledge, background, report }) {
    const state = background();
    if (state === 'unreadable') {
      report('not_tested', { message: 'The database could not be read.', next: 'See what is said under Records.' });
      return 'not read';
    }
    const { channels, jobs } = state;
    const active = channels.filter(({ paused }) => !paused);
    for (const { name, origin, lastError } of active) {
      if (lastError) {
        const message = `The last try at the channel "${name}" failed. ${lastError}`;
        report('warning', {
          message,
          next: 'Mend the receiver, and test it.',
          command: `deck notify test ${quote(name)}`,
        });
      }
      if (origin.startsWith('http:') && !isLoopback(origin)) {
        const message = `The channel "${name}" is sent questions and verdicts without encryption.`;
        report('warning', { message, next: 'Add it again with an https:// URL.' });
      }
    }
    const address = runningAddress(knowledge.location.stateDir);
    if (address && isLoopback(address) && active.some(({ origin }) => !isLoopback(origin))) {
      const message = `Messages link to ${address}, which opens on this machine alone.`;
      report('warning', { message, next: 'Start "deck serve" with --public-url.' });
    }
    const overdue = jobs.filter(({ runAt }) => runAt !== null && Date.now() - Date.parse(runAt) > OVERDUE_MS);
    if (!address && (active.length > 0 || overdue.length > 0)) {
      const waiting = overdue.length > 0 ? `, and ${plural(overdue.length, 'job')} cannot start` : '';
      report('warning', { message: `No server is running, so nobody is told${waiting}.`, next: 'Start "deck serve".' });
    }
    for (const { key, error } of jobs.filter(({ runAt }) => runAt === null)) {
      const next = 'The output of "deck serve" has the details. "deck notify retry" starts a delivery again.';
      report('warning', { message: `The job ${key} was given up: ${error}.`, next });
    }
    return channels.length === 0 ? 'no channels' : plural(channels.length, 'channel');
  },
};
