import pMap from 'p-map';
import type { CheckoutReading } from '@/lib/engine/ecosystems/dependencies';
import { readPackages, type Tree } from '@/lib/engine/ecosystems/read';
import type { Knowledge } from '@/lib/engine/knowledge';
import { type Ecosystem, readEcosystems } from '@/lib/engine/packs/ecosystems';
import { checkoutFailure, GIT_PROCESSES } from '@/lib/system/git';
import { type Source, treeOf } from './sources';

export interface SourceReading extends CheckoutReading {
  source: Source;
}

/** The ecosystems that have a manifest in one of these checkouts, or had one before the task. */
export async function ecosystemsIn(knowledge: Knowledge, sources: readonly Source[]): Promise<Ecosystem[]> {
  const all = knowledge.part(readEcosystems);
  const found = await pMap(
    sources.flatMap((source) => [source, ...(source.before ? [source.before] : [])]),
    (source) =>
      treeOf(knowledge.env, source).then(
        ({ files }) => all.filter(({ isManifest }) => files.some(isManifest)),
        () => all,
      ),
    { concurrency: GIT_PROCESSES },
  );
  return all.filter((ecosystem) => found.some((some) => some.includes(ecosystem)));
}

/** The packages of each ecosystem in each checkout, beside those from before the task. */
export async function readManifests(
  { env }: Knowledge,
  ecosystems: readonly Ecosystem[],
  sources: readonly Source[],
): Promise<SourceReading[]> {
  const read = async (source: Source, ecosystem: Ecosystem): Promise<SourceReading> => {
    const about = { source, ecosystem: ecosystem.id, fromSource: ecosystem.entry.from_source, units: source.units };
    try {
      const tree = await treeOf(env, source);
      const reading = await readPackages(env, ecosystem, tree);
      const before = source.before ? await treeOf(env, source.before) : tree;
      const settingsIn = ({ files, idOf }: Tree): string =>
        files
          .filter(ecosystem.isSetting)
          .map((file) => `${file} ${idOf(file)}`)
          .join();
      const isSame = before === tree || settingsIn(before) === settingsIn(tree);
      return {
        ...about,
        ...reading,
        onBase: isSame ? undefined : (await readPackages(env, ecosystem, before)).packages,
      };
    } catch (error) {
      return { ...about, packages: [], problems: [{ file: '.', message: checkoutFailure(error) }] };
    }
  };
  const pairs = sources.flatMap((source) => ecosystems.map((ecosystem) => [source, ecosystem] as const));
  return pMap(pairs, (pair) => read(...pair), { concurrency: GIT_PROCESSES });
}
