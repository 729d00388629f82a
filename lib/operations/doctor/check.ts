import * as z from 'zod';
import { inspectBackground, inspectDatabase, inspectRecords } from '@/db/inspect';
import { importedKeys } from '@/db/queries/setup';
import { AREAS } from '@/lib/engine/doctor/areas';
import { areaReportSchema, examine } from '@/lib/engine/doctor/examine';
import { Knowledge } from '@/lib/engine/knowledge';
import { inspectAccounts } from '@/lib/operations/accounts/inspect';
import { defineOperation } from '@/lib/operations/operation';
import { MAY } from '@/lib/operations/roles';
import { checkSource } from '@/lib/operations/shared/fetch-board';
import { teamState } from '@/lib/operations/team/state';
import { connections, remoteProblem } from '@/lib/services/github/connections';
import { discover } from '@/lib/services/oidc';
import { LIMITS } from '@/lib/system/limits';
import { VERSION } from '@/lib/system/package';
import { plural } from '@/lib/system/words';

export const doctor = defineOperation({
  name: 'doctor.check',
  summary: 'What is wrong with the set-up, and what clears each finding. It changes nothing',
  roles: MAY.read,
  runs: 'checkout',
  /** No page or route passes `net` on: a request must not make the server contact a host. */
  input: z.object({ net: z.boolean().default(false) }),
  output: z.object({
    /** No problem was found. Warnings and untested areas leave it true. */
    ok: z.boolean(),
    headline: z.string(),
    version: z.string(),
    problems: z.number(),
    warnings: z.number(),
    /** The areas that were not tested, wholly or in part. */
    not_tested: z.array(z.string()),
    areas: z.array(areaReportSchema),
  }),
  api: {
    route: 'GET /doctor',
    about: 'As `deck doctor`, never with `--net`. A problem is still a `200`, so read `ok`.',
  },
  async run(context, { net }) {
    // Its own reading, so that the reader's warnings come as findings and are not printed again.
    const knowledge = new Knowledge(context.env);
    const connect = connections(knowledge);
    const areas = await examine(AREAS, {
      knowledge,
      net,
      trySource: (source) => checkSource(knowledge, source),
      tryRemote: (remote) => remoteProblem(connect, remote),
      background: () => inspectBackground(knowledge.location.stateDir),
      accounts: () => inspectAccounts(knowledge.location.stateDir),
      imported: () => inspectRecords(knowledge.location.stateDir, 'imports', new Set<string>(), importedKeys),
      trySignOn: discover,
      team: () => teamState(context),
      database: () => inspectDatabase(knowledge.location.stateDir, context.env.pinned && LIMITS.servedCheckBytes),
    });
    const count = (wanted: string): number =>
      areas.flatMap(({ findings }) => findings).filter(({ level }) => level === wanted).length;
    const [problems, warnings] = [count('problem'), count('warning')];
    const untested = areas.filter(({ findings }) => findings.some(({ level }) => level === 'not_tested'));
    const headline = [
      problems > 0 ? plural(problems, 'problem') : 'No problem',
      ...(warnings > 0 ? [plural(warnings, 'warning')] : []),
      ...(untested.length > 0 ? [`${plural(untested.length, 'area')} not fully tested`] : []),
    ].join(', ');
    const not_tested = untested.map(({ id }) => id);
    return { ok: problems === 0, headline: `${headline}.`, version: VERSION, problems, warnings, not_tested, areas };
  },
});
