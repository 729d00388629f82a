import { hostname } from 'node:os';
import path from 'node:path';
import type { Knowledge } from '@/lib/engine/knowledge';
import { LIMITS } from '@/lib/system/limits';
import { maskCredentials } from '@/lib/system/mask';
import { secretsIn } from '@/lib/system/secrets';
import { Change } from './change';
import { type Drift, driftSchema } from './drift';
import { manifestFile } from './manifest';
import type { MountReport } from './report';
import { standingsOf } from './save';
import { readManifests } from './stored';

/** The mounts as they stand, to read and not to change. Use as `knowledge.part(readMounts)`. */
export const readMounts = (knowledge: Knowledge): Change => new Change(readManifests(knowledge));

export function driftOf(mounts: Change, task: string): Drift[] {
  const draft = mounts.of(task);
  return draft ? standingsOf(mounts, draft).map((standing) => driftSchema.parse(standing)) : [];
}

export function reportOf(knowledge: Knowledge, task: string, mounts = readMounts(knowledge)): MountReport {
  const { root, stateDir } = knowledge.location;
  const manifest = mounts.of(task)?.manifest;
  const secrets = secretsIn(knowledge.env.vars);
  const fromRoot = (file: string): string => path.relative(root, file);
  return {
    machine: hostname(),
    at: new Date().toISOString(),
    since: manifest?.created ?? null,
    manifest: manifest ? fromRoot(manifestFile(stateDir, task)) : null,
    named: manifest?.named ?? [],
    agents: manifest?.agents ?? [],
    holders: manifest?.holders.length ?? 0,
    leftover: manifest?.leftover ?? false,
    files: (manifest?.entries ?? []).map(({ repo, path, kind, pack }) => ({ repo, path: fromRoot(path), kind, pack })),
    drift: driftOf(mounts, task).map((drift, index) => ({
      ...drift,
      path: fromRoot(drift.path),
      source: drift.source && fromRoot(drift.source),
      diff:
        index < LIMITS.reportedDiffs
          ? maskCredentials(drift.diff, secrets).replace(
              /^(---|\+\+\+) (\/(?!dev\/null$).*)$/gm,
              (line, sign, file: string) =>
                file === drift.source || file.endsWith('.md') ? `${sign} ${fromRoot(file)}` : line,
            )
          : '',
    })),
  };
}
