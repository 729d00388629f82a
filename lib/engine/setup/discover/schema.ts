import * as z from 'zod';

const names = z.array(z.string());

export const KINDS = ['unit', 'edge', 'pack', 'gate', 'choice'] as const;

/** One thing that the workspace lacks. */
const itemSchema = z.object({
  /** Its kind and its name, such as `gate:lint`. */
  id: z.string(),
  /** It is written. Any other is only offered. */
  taken: z.boolean(),
  why: z.string(),
});
export type Item = z.infer<typeof itemSchema>;

export const discoverySchema = z.object({
  units: z.array(
    itemSchema.extend({
      name: z.string(),
      path: z.string(),
      /** The entry of the whole checkout, whose place its packages take. */
      replaces: z.string().nullable(),
    }),
  ),
  edges: z.array(
    itemSchema.extend({
      from: z.string(),
      to: z.string(),
      couple: z.boolean(),
      /** The coupling takes the place of a declared edge between the two. */
      replace: z.boolean(),
    }),
  ),
  /** Each as it stands under `packs`. */
  packs: z.array(itemSchema.extend({ name: z.string() })),
  gates: z.array(
    itemSchema.extend({
      gate: z.string(),
      from_level: z.string(),
      command: z.string(),
      repos: names,
      /** A command of a monorepo's root. */
      once: z.boolean(),
      /** The gate is declared, and gains these repositories. */
      exists: z.boolean(),
    }),
  ),
  /** The team's toggles, and `unchecked` for the repository `repo`. */
  choices: z.array(
    itemSchema.extend({
      key: z.string(),
      repo: z.string().nullable(),
      value: z.string(),
      before: z.string().nullable(),
    }),
  ),
});
export type Discovery = z.infer<typeof discoverySchema>;

/** Each list holds ids, or kinds such as `edges`. */
export const selectionSchema = z.object({
  only: names.min(1, 'tick one at least').optional(),
  with: names.default([]),
  without: names.default([]),
});
export type Selection = z.infer<typeof selectionSchema>;

/** Says whether an item is taken. */
export type Choose = (id: string, byDefault: boolean) => boolean;

export function chooser(selection: Selection): Choose {
  const [only, added, left] = [selection.only, selection.with, selection.without].map((list) => list && new Set(list));
  return (id, byDefault) => {
    const kind = `${id.slice(0, id.indexOf(':'))}s`;
    if (left?.has(id)) return false;
    if (added?.has(id) || only?.has(id)) return true;
    if (left?.has(kind)) return false;
    return added?.has(kind) || (byDefault && (!only || only.has(kind)));
  };
}
