import * as z from 'zod';
import { isFile } from '@/lib/system/files';
import { jsonLines } from '@/lib/system/json-lines';
import { samplesFile } from './host-log';

export const TOKEN_KINDS = ['input', 'output', 'cache_write_5m', 'cache_write_1h', 'cache_read'] as const;
export type Tokens = Record<(typeof TOKEN_KINDS)[number], number>;

const count = z.int().min(0);

/** Narrow, because it is the one text of a transcript that is kept. */
export const modelIdSchema = z.string().regex(/^[a-zA-Z0-9][\w.:@/[\]-]{0,199}$/);

const modelTotalSchema = z.object({
  messages: count,
  input: count,
  output: count,
  cache_write_5m: count,
  cache_write_1h: count,
  cache_read: count,
  /** An estimate. Null when the model has no price. */
  usd: z.number().min(0).nullable(),
  note: z.string().optional(),
});
export type ModelTotal = z.infer<typeof modelTotalSchema>;

export const modelsSchema = z.record(modelIdSchema, modelTotalSchema);
export type Models = z.infer<typeof modelsSchema>;

export const totalSchema = z.object({
  /** An estimate, of the models that have a price. Null when none has. */
  usd: z.number().nullable(),
  input: z.number(),
  output: z.number(),
  cache_read: z.number(),
  cache_write: z.number(),
  messages: z.number(),
  /** Whether `usd` covers every model. */
  priced: z.boolean(),
});
export type Total = z.infer<typeof totalSchema>;

const roundDollars = (usd: number): number => Math.round(usd * 1e6) / 1e6;

export const sumOf = <T>(items: readonly T[], of: (item: T) => number): number =>
  items.reduce((sum, item) => sum + of(item), 0);

export function addModelTotal(models: Map<string, ModelTotal>, model: string, more: ModelTotal): void {
  const total = models.get(model);
  if (!total) {
    models.set(model, { ...more });
    return;
  }
  for (const key of ['messages', ...TOKEN_KINDS] as const) total[key] += more[key];
  total.usd = total.usd === null || more.usd === null ? null : total.usd + more.usd;
  if (more.note) total.note = more.note;
}

/** Dearest first. */
export function sortByCost(models: ReadonlyMap<string, ModelTotal>): Models {
  const sorted = [...models].sort(([a, x], [b, y]) => (y.usd ?? -1) - (x.usd ?? -1) || a.localeCompare(b));
  return Object.fromEntries(
    sorted.map(([model, { usd, ...rest }]) => [model, { ...rest, usd: usd && roundDollars(usd) }]),
  );
}

export function totalOf(models: Models): Total {
  const all = Object.values(models);
  const priced = all.flatMap(({ usd }) => usd ?? []);
  return {
    usd: priced.length === 0 && all.length > 0 ? null : roundDollars(sumOf(priced, (usd) => usd)),
    input: sumOf(all, ({ input }) => input),
    output: sumOf(all, ({ output }) => output),
    cache_read: sumOf(all, ({ cache_read }) => cache_read),
    cache_write: sumOf(all, (each) => each.cache_write_5m + each.cache_write_1h),
    messages: sumOf(all, ({ messages }) => messages),
    priced: priced.length === all.length,
  };
}

export const hostFigureSchema = z.object({
  usd: z.number().min(0),
  samples: z.int(),
  from: z.string(),
  to: z.string(),
});
type HostFigure = z.infer<typeof hostFigureSchema>;

const storedSampleSchema = z.object({ at: z.string(), session: z.string(), usd: z.number().min(0) });

/** What the host's figure rose by, for each session with two samples or more. */
export function hostFigures(stateDir: string, counts: (at: number) => boolean): Map<string, HostFigure> {
  const file = samplesFile(stateDir);
  const figures = new Map<string, HostFigure & { last: number }>();
  for (const line of isFile(file) ? jsonLines(file) : []) {
    const { data } = storedSampleSchema.safeParse(line);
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
