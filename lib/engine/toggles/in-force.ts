import type { Setting, Toggles } from './resolve';

export type SettingInForce = Setting & { id: string; repo: string | null };

/** Every toggle's value, then the values that the given repositories have of their own. Fit to be recorded. */
export function togglesInForce(toggles: Toggles, repos: readonly string[]): SettingInForce[] {
  const own = repos.filter((repo) => toggles.hasOwnLayer(repo));
  return [...toggles.catalog.toggles.values()].flatMap((toggle) =>
    [null, ...own].flatMap((repo) => {
      const setting = toggles.find(toggle.id, repo);
      if (!setting || (repo !== null && setting.layer !== 'repo')) return [];
      return [{ ...toggles.shown(toggle.id, setting), id: toggle.id, repo }];
    }),
  );
}
