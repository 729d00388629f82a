import { sql } from 'drizzle-orm';
import type { Db } from '@/db/open';
import type { GateOutcome } from '@/lib/engine/packs/review/history';

/** What became of each check in the latest runs, results first and oldest first. */
export function gateOutcomes(db: Db, latest: number): { outcomes: GateOutcome[]; runs: number } {
  const recent = sql`(select seq from runs order by seq desc limit ${latest})`;
  const ran = db.all<GateOutcome>(sql`
    select run, task, result ->> 'gate' as gate, result ->> 'check' as "check", repo, result ->> 'status' as status,
      result ->> 'seconds' as seconds, result ->> 'finished' as at
    from runs join results on results.run = runs.id
    where runs.seq in ${recent} and result ->> 'status' != 'interrupted' order by results.seq`);
  // A run of some gates only, with --only or --stale, says nothing about the others.
  const skipped = db.all<GateOutcome>(sql`
    select runs.id as run, task, gate.value ->> 'id' as gate, each_check.value ->> 'repo' as repo,
      each_check.value ->> 'key' as "check", 'skipped' as status, null as seconds, start ->> 'started' as at
    from runs, json_each(start, '$.gates') as gate, json_each(gate.value, '$.checks') as each_check
    where runs.seq in ${recent} and instr(start, '"skipped"') and each_check.value ->> 'status' = 'skipped'
      and start ->> 'mode' = 'full'`);
  const { runs } = db.get<{ runs: number }>(sql`select count(*) as runs from ${recent}`);
  return { outcomes: [...ran, ...skipped], runs };
}

/** Differs once there is another run or result. */
export const outcomesStamp = (db: Db): unknown =>
  db.$client
    .prepare("select concat_ws(' ', (select max(seq) from runs), (select max(seq) from results))")
    .pluck()
    .get();
