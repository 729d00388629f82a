import { amount } from '@/lib/engine/metrics/words';
import { formatSource } from '@/lib/system/errors';
import type { Bundle, Link } from './schema';
import { describeLink, RUNG_WORDS, VERDICT_WORDS } from './words';

/** Text that stays text, on one line, also in a table's cell. */
const plain = (text: string | number | null | undefined): string =>
  String(text ?? '')
    .replace(/\s*[\r\n]\s*/g, ' ')
    .replace(/[\\`*[\]<>|~&$]|(?<![\p{L}\p{N}])_|_(?![\p{L}\p{N}])|^[#+-]/gu, '\\$&');

function code(text: string): string {
  const fence = '`'.repeat(Math.max(0, ...(text.match(/`+/g) ?? []).map(({ length }) => length)) + 1);
  return fence.length > 1 ? `${fence} ${text} ${fence}` : `\`${text}\``;
}

function table(head: string[], rows: (string | number | null)[][]): string[] {
  const line = (cells: string[]): string => `| ${cells.join(' | ')} |`;
  return rows.length === 0
    ? []
    : [[line(head), line(head.map(() => '---')), ...rows.map((row) => line(row.map(plain)))].join('\n')];
}

const list = (items: string[]): string[] => (items.length === 0 ? [] : [items.map((item) => `- ${item}`).join('\n')]);
const section = (title: string, blocks: string[]): string[] => (blocks.length === 0 ? [] : [`## ${title}`, ...blocks]);
const cite = (text: string, link: Link): string =>
  `${plain(text)}${describeLink(link) ? ` (${plain(describeLink(link))})` : ''}`;

export function bundleMarkdown(bundle: Bundle): string {
  const { task, verdict, measurements, decisions, sources } = bundle;
  const steps = verdict.steps.map(
    ({ title, command }, index) => `${index + 1}. ${plain(title)}${command ? ` ${code(command)}` : ''}`,
  );
  const blocks = [
    `# ${VERDICT_WORDS[verdict.state]}: ${plain(`${task.id} ${task.title}`.trim())}`,
    plain(verdict.headline),
    ...(verdict.lowered ? [`> ${plain(verdict.lowered.text)}`] : []),
    ...section(
      'Waived',
      list(
        verdict.waivers.map(
          ({ why, actor, reason, link }) => `${cite(why, link)} Waived by ${plain(actor)}: ${plain(reason)}`,
        ),
      ),
    ),
    ...section('The shortest way to READY', steps.length > 0 ? [steps.join('\n')] : []),
    ...section('Blockers', list(verdict.blockers.map(({ why, link }) => cite(why, link)))),
    ...section(
      'Caveats',
      list(verdict.caveats.filter(({ kind }) => kind !== 'lowered').map(({ text, link }) => cite(text, link))),
    ),
    ...section('Reach and commits', changeBlocks(bundle)),
    ...section('Verification', verificationBlocks(bundle)),
    ...section('Measurements', [
      ...table(
        ['Measure', 'Repository', 'Value', 'Trend', 'Run'],
        measurements.taken.map(({ title, repo, value, unit, reason, trend, run }) => [
          title,
          repo,
          value === null ? `none: ${reason}` : amount(value, unit),
          trend.text,
          run,
        ]),
      ),
      ...(measurements.refusal ? [plain(measurements.refusal)] : []),
    ]),
    ...section(
      'Decisions',
      table(
        ['Toggle', 'Value', 'Layer', 'Reason', 'Source'],
        decisions.recorded.map(({ id, value, source, reason, at }) => [
          id,
          value,
          source,
          reason ?? 'no reason recorded',
          at && formatSource(at),
        ]),
      ),
    ),
    ...section('Sources', list(sources.map(({ what, where }) => `${plain(what)}: ${plain(where)}`))),
  ];
  return `${blocks.join('\n\n')}\n`;
}

function changeBlocks({ change }: Bundle): string[] {
  const repos = change.reached.flatMap((name) => (change.repos[name] ? [{ name, ...change.repos[name] }] : []));
  const commits = repos.flatMap(({ name, deliveries }) =>
    deliveries.flatMap(({ id, named, commits }) =>
      commits.map(({ short, subject, author, added, removed }) => [
        name,
        named ? `${id} (${short})` : short,
        subject,
        author,
        `+${added} −${removed}`,
      ]),
    ),
  );
  return [
    ...table(
      ['Order', 'Repository', 'Branch', 'Head', 'Commits'],
      repos.map(({ name, branch, head, commits, state }, index) => [
        index + 1,
        name,
        branch ?? null,
        head?.slice(0, 7) ?? null,
        state === 'read' ? commits.length : 'unknown',
      ]),
    ),
    ...(change.basis ? [`Attributed: ${plain(change.basis)}.`] : []),
    ...table(['Repository', 'Commit', 'Subject', 'Author', 'Lines'], commits),
  ];
}

function verificationBlocks({ verification }: Bundle): string[] {
  const rungs = verification.rungs.map(({ name, status }) => `${name}: ${RUNG_WORDS[status]}`).join(' · ');
  const rows = verification.gates.flatMap(({ id, from_level, checks }) =>
    checks.map(({ repo, status, waived, reason, run }) => [
      from_level,
      id,
      repo ?? 'once',
      waived ? `${status}, waived` : status,
      reason,
      run,
    ]),
  );
  return [
    plain(`Level ${verification.configured_level}. ${rungs}`),
    ...table(['Rung', 'Gate', 'Where', 'Result', 'Reason', 'Run'], rows),
  ];
}
