import * as z from 'zod';
import { ASK, ladderOf, requireToggle } from '@/lib/engine/packs/toggles';
import type { Toggles } from '@/lib/engine/toggles/resolve';
import { DeckError, type Source } from '@/lib/system/errors';
import { unknownName } from '@/lib/system/nearest';

export const levelsSchema = z.object({
  /** The highest rung that any repository climbs to. `once` gates go by it. */
  level: z.string(),
  /** Each repository's own `gate_level`; null when one level was given for all. */
  repo_levels: z.record(z.string(), z.string()).nullable(),
});
export type Levels = z.infer<typeof levelsSchema>;

export function levelAt({ level, repo_levels }: Levels, repo: string | null): string {
  return (repo !== null && repo_levels && Object.hasOwn(repo_levels, repo) && repo_levels[repo]) || level;
}

/** The given level, else `gate_level` for each repository. `settled` holds levels that are decided already. */
export function chooseLevels(
  toggles: Toggles,
  repos: readonly string[],
  given?: string,
  settled: Record<string, string> = {},
): Levels {
  if (given !== undefined) return { level: requireRung(toggles, given), repo_levels: null };
  const levelOf = (repo: string | null): string => {
    const earlier = repo !== null && Object.hasOwn(settled, repo) && settled[repo];
    const { value, at } = earlier ? { value: earlier, at: null } : toggles.get('gate_level', repo);
    return requireRung(toggles, value, at ?? undefined);
  };
  const levels = repos.map((repo) => [repo, levelOf(repo)] as const);
  const highest = ladderOf(toggles.catalog).findLast((rung) => levels.some(([, level]) => level === rung));
  return { level: highest ?? levelOf(null), repo_levels: Object.fromEntries(levels) };
}

function requireRung(toggles: Toggles, level: string, source?: Source): string {
  const { catalog } = toggles;
  const ladder = ladderOf(catalog);
  if (ladder.includes(level)) return level;
  if (level !== ASK) throw unknownName('level', level, ladder, source);
  const { question, title } = requireToggle(catalog, 'gate_level');
  const next = `Answer with --level or "${toggles.commandToSet('gate_level', 'LEVEL')}". The levels: ${ladder.join(', ')}.`;
  throw new DeckError('refused', `The level is an open question: ${question?.text ?? title}`, next, source);
}
