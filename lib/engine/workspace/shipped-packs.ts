import { packagePath } from '@/lib/system/package';

/** The packs that ship with deck and that a team may use, by the name that stands for each on any machine. */
export const SHIPPED_PACKS = [
  { name: 'foundations', source: 'deck:foundations', description: 'Short engineering rules for any language' },
];

/** The folder of `deck:NAME`; undefined for any other text. */
export function shippedPack(source: string): string | undefined {
  const pack = SHIPPED_PACKS.find((each) => each.source === source);
  return pack && packagePath('packs', pack.name);
}

/** The `deck:NAME` of a folder; undefined for a team's own pack. */
export const shippedName = (dir: string): string | undefined =>
  SHIPPED_PACKS.find(({ source }) => shippedPack(source) === dir)?.source;
