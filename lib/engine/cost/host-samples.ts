import { appendFileSync, mkdirSync } from 'node:fs';
import path from 'node:path';
import * as z from 'zod';
import { readFileEnd } from '@/lib/system/file-end';
import { isFile } from '@/lib/system/files';
import { jsonLines, objectIn } from '@/lib/system/json-lines';
import { roundDollars, sumOf } from './totals';

/** The host's running figures for a session, as the status line was told them. */
export interface HostSample {
  session: string;
  usd: number;
  input: number | null;
  output: number | null;
  lines_added: number | null;
  lines_removed: number | null;
}

export const hostFigureSchema = z.object({
  usd: z.number().min(0),
  samples: z.int(),
  from: z.string(),
  to: z.string(),
});
export type HostFigure = z.infer<typeof hostFigureSchema>;

const storedSchema = z.object({ at: z.string(), session: z.string(), usd: z.number().min(0) });
const REPEAT_MS = 60_000;
const END_BYTES = 4096;

const samplesFile = (stateDir: string): string => path.join(stateDir, 'cost', 'samples.jsonl');

/** The status line redraws several times a second, so a figure that stands still is logged once a minute. */
export function logHostSample(stateDir: string, sample: HostSample): void {
  const file = samplesFile(stateDir);
  const end = isFile(file) ? readFileEnd(file, END_BYTES).text : '';
  const last = end
    .split('\n')
    .map(objectIn)
    .findLast((each) => each?.session === sample.session);
  if (last?.usd === sample.usd && Math.abs(Date.now() - Date.parse(String(last.at))) < REPEAT_MS) return;
  mkdirSync(path.dirname(file), { recursive: true });
  // The host kills a status line that is late, which can leave half a line.
  const start = end === '' || end.endsWith('\n') ? '' : '\n';
  appendFileSync(file, `${start}${JSON.stringify({ at: new Date().toISOString(), ...sample })}\n`);
}

/** What the host's figure rose by, for each session with two samples or more. */
export function hostFigures(stateDir: string, counts: (at: number) => boolean): Map<string, HostFigure> {
  const file = samplesFile(stateDir);
  const figures = new Map<string, HostFigure & { last: number }>();
  for (const line of isFile(file) ? jsonLines(file) : []) {
    const { data } = storedSchema.safeParse(line);
    const time = Date.parse(data?.at ?? '');
    if (!data || Number.isNaN(time) || !counts(time)) continue;
    const to = new Date(time).toISOString();
    const { usd, samples, from, last } = figures.get(data.session) ?? { usd: 0, samples: 0, from: to, last: data.usd };
    // A figure that fell began again at zero.
    const rise = data.usd < last ? data.usd : data.usd - last;
    figures.set(data.session, { usd: usd + rise, samples: samples + 1, from, to, last: data.usd });
  }
  return new Map([...figures].filter(([, { samples }]) => samples > 1));
}

/** Null unless each session has a figure: a part of the sum would pass for a disagreement. */
export function sumFigures(figures: readonly (HostFigure | null | undefined)[]): HostFigure | null {
  const known = figures.flatMap((figure) => figure ?? []);
  const times = known.flatMap(({ from, to }) => [from, to]).sort();
  const [from, to] = [times[0], times.at(-1)];
  if (!from || !to || known.length < figures.length) return null;
  return {
    usd: roundDollars(sumOf(known, ({ usd }) => usd)),
    samples: sumOf(known, ({ samples }) => samples),
    from,
    to,
  };
}
