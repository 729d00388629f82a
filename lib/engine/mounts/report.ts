import { hostname } from 'node:os';
import path from 'node:path';
import * as z from 'zod';
import type { Knowledge } from '@/lib/engine/knowledge';
import { LIMITS } from '@/lib/system/limits';
import { maskCredentials } from '@/lib/system/mask';
import { secretsIn } from '@/lib/system/secrets';
import { MountChange } from './change';
import type { Drift } from './drift';
import { driftOfMount, driftSchema } from './drift';
import { manifestFile } from './manifest';
import { readManifests } from './read-manifests';

/** What one machine has mounted for a task. Paths start at the root. It stays after the unmount, with no files. */
export const mountReportSchema = z.object({
  machine: z.string(),
  at: z.string(),
  since: z.string().nullable(),
  manifest: z.string().nullable(),
  /** The repositories that the mount was asked for. */
  named: z.array(z.string()),
  agents: z.array(z.string()),
  holders: z.number(),
  /** Unmounted but for what is not saved. */
  leftover: z.boolean(),
  files: z.array(z.object({ repo: z.string(), path: z.string(), kind: z.string(), pack: z.string().nullable() })),
  drift: z.array(driftSchema),
});
export type MountReport = z.infer<typeof mountReportSchema>;

export const isLive = ({ manifest }: MountReport): boolean => manifest !== null;

/** The mounts as they stand, to read and not to change. Use as `knowledge.part(readMounts)`. */
export const readMounts = (knowledge: Knowledge): MountChange => new MountChange(readManifests(knowledge));

export function driftOf(mounts: MountChange, task: string): Drift[] {
  const draft = mounts.of(task);
  return draft ? driftOfMount(mounts, draft).map((drift) => driftSchema.parse(drift)) : [];
}

export function mountReportOf(knowledge: Knowledge, task: string, mounts = readMounts(knowledge)): MountReport {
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
