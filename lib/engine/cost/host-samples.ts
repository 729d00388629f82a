import * as z from 'zod';
import { isFile } from '@/lib/system/files';
import { jsonLines } from '@/lib/system/json-lines';
import { samplesFile } from './host-log';
import { roundDollars, sumOf } from './totals';

export const hostFigureSchema = z.object({
  usd: z.number().min(0),
  samples: z.int(),
  from: z.string(),
  to: z.string(),
});
export type HostFigure = z.infer<typeof hostFigureSchema>;

const storedSchema = z.object({ at: z.string(), session: z.string(), usd: z.number().min(0) });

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
