import { describeApproval, describeStanding } from '@/lib/engine/consultations/words';
import { costMarkdown } from '@/lib/engine/cost/words';
import { amount } from '@/lib/engine/metrics/words';
import { nameOfPull } from '@/lib/engine/pulls/record';
import { PULL_STATUS_WORDS, pullGroups, remarksOn, stateWord } from '@/lib/engine/pulls/words';
import type { Link } from '@/lib/engine/verdict/schema';
import { formatSource } from '@/lib/system/errors';
import { code, list, plain, section, table } from '@/lib/system/markdown';
import type { Bundle } from './schema';
import { describeCitation, describeCriterion, describeFreeze, describeLink, RUNG_WORDS, VERDICT_WORDS } from './words';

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
    ...(bundle.frozen ? [describeFreeze(bundle.frozen)] : []),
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
    ...section(
      'Acceptance',
      list(task.criteria.map((each) => `[${each.accepted ? 'x' : ' '}] ${plain(describeCriterion(each))}`)),
    ),
    ...section('Pull requests', pullBlocks(bundle)),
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
    ...section('Questions', [
      ...list((bundle.course?.summaries ?? []).map((summary) => plain(describeApproval(summary)))),
      ...table(
        ['Question', 'Standing', 'Consultation'],
        bundle.questions.map((entry) => [entry.question, describeStanding(entry), entry.id]),
      ),
      ...list(bundle.citations.map((citation) => plain(describeCitation(citation)))),
    ]),
    ...section('Cost', costMarkdown(bundle.cost)),
    ...section('Sources', list(sources.map(({ what, where }) => `${plain(what)}: ${plain(where)}`))),
  ];
  return `${blocks.join('\n\n')}\n`;
}

function pullBlocks(bundle: Bundle): string[] {
  if (!bundle.pull_status) return [];
  const rows = pullGroups(bundle).flatMap(({ home, pulls, note }, index) => {
    const start = [index + 1, home.repos.join(', ')];
    const listed = pulls.map((pull) => {
      const state = pull.stale ? `${stateWord(pull)} as of ${home.read_at}` : stateWord(pull);
      return [...start, nameOfPull(pull), state, remarksOn(pull).join('. ')];
    });
    return [...listed, ...(note ? [[...start, null, null, note]] : [])];
  });
  return [
    `${PULL_STATUS_WORDS[bundle.pull_status.state]}.`,
    ...table(['Merge order', 'Repository', 'Pull request', 'State', 'Note'], rows),
  ];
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
    ...list(
      change.no_change.map(({ repo, actor, reason }) => plain(`${repo} needs no change, says ${actor}: ${reason}`)),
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
