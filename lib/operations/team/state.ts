import type { TeamState } from '@/lib/engine/doctor/area';
import { hasRecords } from '@/lib/engine/workspace/records-dir';
import type { Context } from '@/lib/operations/context';
import { standingAt } from './login';
import { parcelsOf } from './outbox';
import { recordsIn } from './sync';

/** For the doctor, which makes no database and sends nothing. */
export async function teamState(context: Context): Promise<TeamState | null> {
  const team = context.team();
  if (!team) return null;
  const parcels = hasRecords(context.knowledge.location.stateDir) ? await parcelsOf(context, team) : [];
  const count = (isRefused: boolean): number =>
    recordsIn(parcels.filter(({ refusal }) => (refusal !== null) === isRefused)).length;
  return {
    address: team.address,
    hasToken: team.token !== null,
    waiting: count(false),
    refused: count(true),
    ask: () => standingAt(team).then(({ name, role }) => `${name} (${role})`),
  };
}
