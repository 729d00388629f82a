import { type Attention, attentionOf, describeAttentionPlace } from '@/lib/engine/bundles/attention';
import type { ListedCheckChange } from '@/lib/engine/bundles/review-schema';
import type { Bundle } from '@/lib/engine/bundles/schema';
import { signOf } from '@/lib/engine/diffs/patch';
import type { DiffLine } from '@/lib/engine/diffs/schema';
import type { CheckoutView, FileView, PatchView } from '@/lib/engine/diffs/view';
import { plural } from '@/lib/system/words';
import { hunkLine, nameOf } from './diff';
import { columns, paint, plain, section } from './format';
import { failedTestLines } from './tests';

const ITEMS_LISTED = 20;
const LINES_SHOWN = 10;
const TONES = { bad: 'red', warn: 'yellow', neutral: 'dim' } as const;

const numbered = (line: DiffLine, mark = ' '): string =>
  `${paint('dim', String(line.after ?? line.before).padStart(5))}${mark}${hunkLine(signOf(line) + line.text)}${line.cut ? paint('dim', ` … ${line.cut} more characters`) : ''}`;

export function checkChangeLines({ lines, more }: ListedCheckChange, most = LINES_SHOWN): string[] {
  const left = more + Math.max(0, lines.length - most);
  return [
    ...lines.slice(0, most).map((line) => `  ${numbered(line)}`),
    ...(left > 0 && lines.length > 0 ? [paint('dim', `        and ${plural(left, 'more line')}`)] : []),
  ];
}

function itemLines(item: Attention): string[] {
  const { kind, tone, text, change, check } = item;
  const about = [
    describeAttentionPlace(item),
    change?.blocks && `[${change.id}]`,
    change?.acknowledged && `acknowledged by ${change.acknowledged.actor}`,
  ];
  return [
    `  ${paint(TONES[tone], tone === 'neutral' ? '·' : '!')} ${plain(text)}  ${paint('dim', plain(about.filter(Boolean).join('  ')))}`,
    ...(change?.blocks && !change.acknowledged ? checkChangeLines(change) : []),
    ...(kind === 'failed_test' && check?.report ? failedTestLines(check.report, check.repo, '    ') : []),
  ];
}

export function renderAttention(bundle: Bundle): string[] {
  const all = attentionOf(bundle);
  const more = Math.max(0, all.length - ITEMS_LISTED) + bundle.review.more_notes;
  return section('What deserves your eyes', [
    ...all.slice(0, ITEMS_LISTED).flatMap(itemLines),
    ...(more > 0 ? [`  and ${more} more; --json lists them.`] : []),
  ]);
}

function marksOf({ status, renamed_from, mode, kind, coverage, reverted, owners }: FileView): string {
  const marks = [
    reverted ? 'no longer changed' : renamed_from === null ? status : `renamed from ${nameOf(renamed_from)}`,
    mode && `mode ${mode.before} → ${mode.after}`,
    kind === 'generated' && kind,
    coverage?.state === 'unknown' && 'coverage unknown',
    coverage?.missed.length && `no test ran ${plural(coverage.missed.length, 'added line')}`,
    owners.length > 0 && plain(owners.join(' ')),
  ];
  return marks.filter(Boolean).join(', ');
}

const SOURCES = {
  stored: [],
  off: ['The team keeps no source on its server.'],
  missing: ['No machine has sent this diff.'],
};

/** With `patches`, the lines of each file that is among them. A `!` marks an added line that no test ran. */
export function renderChanges(checkouts: readonly CheckoutView[], patches: readonly PatchView[] | null): string[] {
  const byFile = new Map(patches?.map((patch) => [`${patch.checkout}\0${patch.path}`, patch]));
  const fileLines = (checkout: string, file: FileView): string[] => {
    const { hunks = [], note = null } = byFile.get(`${checkout}\0${file.path}`) ?? {};
    const missed = new Set<number | null>(file.coverage?.missed);
    return [
      paint('bold', `=== ${nameOf(file.path)} (${marksOf(file)})`),
      ...(note ? [plain(note)] : []),
      ...hunks.flatMap(({ heading, lines }) => [
        hunkLine(`@@ ${heading ?? ''}`.trimEnd()),
        ...lines.map((line) => numbered(line, line.before === null && missed.has(line.after) ? '!' : ' ')),
      ]),
    ];
  };
  return checkouts.flatMap(({ name, source, url, files }) =>
    section(plain(`${name}: ${plural(files.length, 'file')}${url ? `  ${url}` : ''}`), [
      ...SOURCES[source],
      ...(patches && source === 'stored'
        ? files.flatMap((file) => fileLines(name, file))
        : columns(
            files.map((file) => [nameOf(file.path), `+${file.added} −${file.removed}`, marksOf(file)]),
            '  ',
          )),
    ]),
  );
}
