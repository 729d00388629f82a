import type { Area } from '@/lib/engine/doctor/area';
import { serverSettings } from '@/lib/engine/hosting/collection-settings';
import { cloneOf } from '@/lib/engine/hosting/keeper';
import { isUndecided, readLedger } from '@/lib/engine/hosting/ledger';
import { TROUBLES } from '@/lib/engine/hosting/troubles';

export const collection: Area = {
  id: 'collection',
  title: "The server's clone",
  async check({ knowledge, report }) {
    if (!knowledge.location.hosted) return 'this is no team server';
    const clone = cloneOf(knowledge);
    const upstream = await clone.upstream();
    const { trouble, aside, tried_at } = readLedger(knowledge.location.stateDir);
    const fault = upstream ? trouble : TROUBLES.noUpstream(clone.top);
    if (fault) report('problem', { message: fault.message, next: fault.next });
    else if (!tried_at) {
      const message = 'The remote has not been tried yet.';
      report('not_tested', { message, next: 'Fetch once.', command: 'deck collection fetch' });
    }
    for (const { title, problem } of aside.filter(isUndecided)) {
      if (problem) report('warning', { message: `“${title}” waits. ${problem.message}`, next: problem.next });
    }
    const how = serverSettings(knowledge).edits === 'push' ? 'are pushed' : 'become pull requests';
    return upstream ? `it follows ${upstream.remote}/${upstream.branch}, and edits ${how}` : 'it follows no remote';
  },
};
