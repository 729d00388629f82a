import { quote } from 'shlex';
import type { Area } from '@/lib/engine/doctor/area';
import { recordsDir } from '@/lib/engine/workspace/records-dir';
import { plural } from '@/lib/system/words';

export const login: Area = {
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
    } else if (net) return `${await state.ask()} at ${address}`;
    else report('not_tested', { message: 'The team server was not asked.', next: 'Run "deck doctor --net".' });
    return `the records go to ${address}`;
  },
};
