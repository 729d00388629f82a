import { type Area, checkParts, type Fault, packsOf } from '@/lib/engine/doctor/area';
import { areSame, digestOf, pathInPack, readItem } from '@/lib/engine/packs/vendor/files';
import type { Vendored } from '@/lib/engine/packs/vendor/sources-file';
import { readSourcesFile } from '@/lib/engine/packs/vendor/sources-file';
import { configFile } from '@/lib/engine/workspace/pack-detect';
import { isFile } from '@/lib/system/files';
import { plural } from '@/lib/system/words';

export const vendored: Area = {
  id: 'vendored',
  title: 'Vendored',
  files: ['sources.yaml'],
  checkPacks(exam) {
    checkParts(exam, 'sources');
  },
  check(exam) {
    const { packs, dormant } = packsOf(exam);
    const ledgers = [...packs, ...dormant]
      .filter(({ dir }) => isFile(configFile(dir, 'sources')))
      .map(({ dir }) => readSourcesFile(dir, exam.knowledge.warnings));
    const items = ledgers.flatMap(({ packDir, vendored: records }) => records.map((record) => ({ packDir, record })));
    for (const { packDir, record } of items) {
      const file = pathInPack(packDir, record.path);
      if (record.hash === undefined && readItem(file)) {
        const message = `${record.path} has no recorded hash, so an edit would not show.`;
        exam.report('not_tested', {
          message,
          next: `Take it again with "deck pack add --force", in ${packDir}.`,
          source: { file },
        });
      } else exam.report('warning', ...drift(file, record));
    }
    return items.length === 0 ? 'nothing is vendored' : `${plural(items.length, 'item')}; no source was asked`;
  },
};

function drift(file: string, { path, hash, executable }: Vendored): Fault[] {
  const files = readItem(file);
  if (files && areSame(digestOf(files), { hash, executable })) return [];
  const [message, restore] = files
    ? [`${path} was edited after it was vendored.`, 'Drop the edit with "deck pack add --force"']
    : [`${path} is recorded as vendored, and is gone.`, 'Restore it with "deck pack add"'];
  return [{ message, next: `${restore}, or remove its entry from the pack's config/sources.yaml.`, source: { file } }];
}
