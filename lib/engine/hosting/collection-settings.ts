import type * as z from 'zod';
import type { Knowledge } from '@/lib/engine/knowledge';
import { serverSchema } from '@/lib/engine/workspace/schema';
import { collectProblem } from '@/lib/system/problems';

export type ServerSettings = z.output<typeof serverSchema>;

const DEFAULTS = serverSchema.parse({});

export const serverSettings = ({ workspace }: Knowledge): ServerSettings => workspace.declared.server ?? DEFAULTS;

/** A broken descriptor must not stop the fetch that brings its repair. */
export const fetchSeconds = (knowledge: Knowledge): number =>
  (collectProblem([], () => serverSettings(knowledge)) ?? DEFAULTS).fetch_seconds;
