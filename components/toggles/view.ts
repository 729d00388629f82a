import { oneValue, type SearchParams } from '@/lib/text/hrefs';

/** For whom a page resolves the toggles, as its address says. */
export type View = Partial<Record<'repo' | 'scope' | 'task' | 'profile', string | undefined>>;

export function viewOf(params: SearchParams): View {
  const [repo, scope, task, profile] = ['repo', 'scope', 'task', 'profile'].map(
    (name) => oneValue(params[name])?.trim() || undefined,
  );
  return { repo, scope, task, profile };
}

/** The view as operations take it: no repository unless one is chosen. */
export const contextInputOf = (view: View): Omit<View, 'repo'> & { repo: string | null } => ({
  ...view,
  repo: view.repo ?? null,
});

/** The view from which an entry applies. */
export function viewFrom(view: View, { at, task }: { at: string; task: string | null }): View {
  const [, layer, name] = at.match(/^(repo|scope):(.*)$/s) ?? [];
  return { ...view, ...(layer && { [layer]: name }), ...(task && { task }) };
}
