import * as z from 'zod';
import { reportsOfTask } from '@/db/queries/bundles';
import { requireDeclaredTargets } from '@/lib/engine/gates/obstacles';
import { Planner } from '@/lib/engine/gates/plan';
import { checkSchema } from '@/lib/engine/gates/plan-schema';
import { chooseLevels, maskPlan, matrixSchema, reposToCover, shardMatrix } from '@/lib/engine/gates/selection';
import { readPacks } from '@/lib/engine/packs/load';
import { Toggles, toggleContextOf } from '@/lib/engine/toggles/resolve';
import { UnitLocator } from '@/lib/engine/workspace/unit-locator';
import { taskInput } from '@/lib/operations/inputs';
import { defineOperation } from '@/lib/operations/operation';
import { MAY } from '@/lib/operations/roles';
import { withTask } from '@/lib/operations/toggles/context';
import { LIMITS } from '@/lib/system/limits';
import { problemSchema, sourceSchema } from '@/lib/system/problems';
import { secretsIn } from '@/lib/system/secrets';

const names = z.array(z.string());
export const shardsInput = z.number().int().min(1).max(LIMITS.shards, `a matrix has at most ${LIMITS.shards} jobs`);

export const listGates = defineOperation({
  name: 'gates.list',
  summary: 'The gates that would run, and why each other one would not',
  roles: MAY.read,
  runs: 'checkout',
  input: z.object({
    repos: names.default([]),
    level: z.string().optional(),
    task: taskInput.optional(),
    shards: shardsInput.optional(),
  }),
  output: z.object({
    level: z.string(),
    ladder: names,
    repos: names,
    /** Each gate also has every key that its pack gave it. */
    gates: z.array(
      z.looseObject({
        id: z.string(),
        title: z.string(),
        _pack: z.string(),
        source: sourceSchema,
        only_repos: names.nullable(),
        from_level: z.string(),
        status: checkSchema.shape.status,
        reason: z.string().nullable(),
        repos: names.optional(),
        checks: z.array(checkSchema),
      }),
    ),
    /** The shards that have work, as GitHub Actions takes a matrix. */
    matrix: matrixSchema,
    problems: z.array(problemSchema),
  }),
  api: {
    route: 'GET /gates',
    about: 'As `deck gate list`.',
    list: 'gates',
    query: ['repos', 'level', 'task'],
  },
  async run(context, input) {
    const { knowledge, env } = context;
    const repos = reposToCover(knowledge, input.repos);
    const toggles = new Toggles(knowledge, toggleContextOf(knowledge, (await withTask(context, input)).task));
    const levels = chooseLevels(toggles, repos, input.level);
    requireDeclaredTargets(toggles, repos);
    const planner = new Planner(knowledge, toggles, new UnitLocator(knowledge.workspace));
    // A task that changed a `downstream` repository has that checked too.
    const reports = input.task === undefined ? [] : reportsOfTask(await context.records(), input.task).values();
    const changed = [...reports].flatMap(({ repo, changed }) => (changed === 'own' ? repo : []));
    const plans = planner.plan(repos, levels, new Set(changed));
    const matrix = shardMatrix(planner, plans, input.shards);
    const gates = maskPlan(plans, secretsIn(env.vars)).map(
      ({ gate, id, title, pack, source, from_level, status, reason, checks, per_repo }) => ({
        ...gate.declared,
        ...{ id, title, _pack: pack, source, only_repos: gate.bound, from_level, status, reason, checks },
        ...(per_repo
          ? { repos: checks.flatMap((check) => (check.status === 'skipped' ? [] : (check.repo ?? []))) }
          : {}),
      }),
    );
    return {
      level: levels.level,
      ladder: planner.ladder,
      repos,
      gates,
      matrix,
      problems: knowledge.part(readPacks).problems,
    };
  },
});
