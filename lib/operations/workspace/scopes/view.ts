import * as z from 'zod';
import type { Knowledge } from '@/lib/engine/knowledge';
import type { Scope } from '@/lib/engine/workspace/scopes';
import { sourceSchema } from '@/lib/system/problems';

const names = z.array(z.string());

export const scopeViewSchema = z.object({
  name: z.string(),
  title: z.string(),
  repos: names,
  declared: names,
  board: z.array(z.record(z.string(), z.unknown())),
  own_board: z.boolean(),
  lives_in: z.array(z.object({ type: z.string(), url: z.string().optional(), file: z.string().optional() })),
  reaches_outside: names,
  coupled_outside: names,
  active: z.boolean(),
  source: sourceSchema,
});
export type ScopeView = z.infer<typeof scopeViewSchema>;

export function viewScope({ workspace, graph }: Knowledge, scope: Scope): ScopeView {
  const { name, title, repos, entry } = scope;
  return {
    name,
    title,
    repos,
    declared: entry.repos,
    board: entry.backlog ?? workspace.declared.backlog,
    own_board: entry.backlog !== undefined,
    lives_in: entry.lives_in,
    reaches_outside: graph.reach(repos).slice(repos.length),
    coupled_outside: graph.coupledTo(repos),
    active: workspace.activeScope?.name === name,
    source: scope.yaml.sourceOf(scope.keys),
  };
}
