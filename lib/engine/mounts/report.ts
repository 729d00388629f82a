import * as z from 'zod';
import { driftSchema } from './drift';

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
