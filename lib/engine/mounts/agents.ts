import path from 'node:path';

import { isFile, readText, realPath } from '@/lib/system/files';

import { oneLine } from '@/lib/system/words';
import type { Artifact } from './artifacts';
import { markOf } from './disk';
import { type Agent, type FileEntry, PREFIX } from './manifest';
import { excerptOf, type FilledPiece } from './pieces';

/** A file that an agent reads, named from the folder that is mounted into. */
export type AgentFile = { name: string; kind: FileEntry['kind'] } & (
  | { source: string; pack: string }
  | {
      pieces: FilledPiece[];
      /** At the root it takes the briefs, and may then have no excerpt. */
      takesBriefs?: true | undefined;
    }
);

interface FolderArtifacts {
  dir: string;
  artifacts: readonly Artifact[];
  /** What Claude Code gets in the same folder, where other agents read it too. */
  inClaudes: ReadonlySet<Artifact>;
}

interface AgentFormat {
  title: string;
  /** Where it reads plain copies of a pack's folders. A new `deck-` file there can be saved. */
  copies: Partial<Record<'rules' | 'agents' | 'skills', string>>;
  /** Where it reads rules in a form of its own. */
  translated?: string;
  /** It reads rules and instructions in every folder above its own. All else is looked for inside a checkout only. */
  readsAbove?: true;
  /** Whether it loads a rule only for the files that the rule names. */
  knowsPaths: boolean;
  texts(given: FolderArtifacts): AgentFile[];
}

export const CODEX_FILE = 'AGENTS.override.md';
export const CODEX_BYTES = 32 * 1024;
const SHARED_SKILLS = '.agents/skills';

export const AGENT_FORMATS: Record<Agent, AgentFormat> = {
  claude: {
    title: 'Claude Code',
    copies: { rules: '.claude/rules', agents: '.claude/agents', skills: '.claude/skills' },
    readsAbove: true,
    knowsPaths: true,
    texts({ dir, artifacts }) {
      // With this file in a folder, Claude Code no longer reads AGENTS.md there by itself.
      const own = isFile(path.join(dir, 'AGENTS.md')) ? [{ text: '@AGENTS.md\n\n' }] : [];
      const pieces = [...own, ...ofKind(artifacts, 'instructions').map((each) => excerpt(each, 'whole'))];
      return [{ name: 'CLAUDE.local.md', kind: 'rule', pieces, takesBriefs: true }];
    },
  },
  codex: {
    title: 'Codex',
    copies: { skills: SHARED_SKILLS },

    knowsPaths: false,
    texts(given) {
      // The override hides AGENTS.md, so it begins with a copy.
      const file = path.join(given.dir, 'AGENTS.md');
      const own = { text: readText(file) ?? '', mirrors: { file, mark: markOf(realPath(file)) } };
      return [{ name: CODEX_FILE, kind: 'rule', pieces: [own, ...inOneFile(given)], takesBriefs: true }];
    },
  },
  gemini: {
    title: 'Gemini CLI',
    copies: { skills: SHARED_SKILLS },
    knowsPaths: false,
    texts: (given) => [{ name: 'GEMINI.md', kind: 'rule', pieces: inOneFile(given), takesBriefs: true }],
  },
  cursor: {
    title: 'Cursor',
    copies: { skills: SHARED_SKILLS },
    translated: '.cursor/rules',
    knowsPaths: true,
    texts: (given) =>
      oneFileEach(given, '.cursor/rules', '.mdc', (title, globs) => [
        `description: ${JSON.stringify(title)}`,
        `globs: ${globs}`.trimEnd(),
        `alwaysApply: ${globs === ''}`,
      ]),
  },
  copilot: {
    title: 'Copilot',
    copies: { skills: '.github/skills' },
    translated: '.github/instructions',
    knowsPaths: true,
    // It reads Claude Code's rules too, and would get each twice.
    texts: (given) =>
      oneFileEach(withoutClaudes(given), '.github/instructions', '.instructions.md', (_title, globs) => [
        `applyTo: ${JSON.stringify(globs || '**')}`,
      ]),
  },
};

const withoutClaudes = (given: FolderArtifacts): FolderArtifacts => ({
  ...given,
  artifacts: given.artifacts.filter((artifact) => !given.inClaudes.has(artifact)),
});

export function filesFor(agent: Agent, given: FolderArtifacts): AgentFile[] {
  // Cursor reads Claude Code's skills too.
  const { artifacts } = agent === 'cursor' ? withoutClaudes(given) : given;
  const copied = artifacts.flatMap(({ kind, name, pack, files }): AgentFile[] => {
    const folder = kind === 'instructions' ? undefined : AGENT_FORMATS[agent].copies[`${kind}s`];
    if (!folder || kind === 'instructions') return [];
    return files.map((file) => {
      const [copy, source] = [{ name: `${folder}/${prefixed(file)}`, kind }, path.join(pack.dir, file)];
      return file === `${name}/SKILL.md`
        ? { ...copy, pieces: [excerptOf(source, pack.name, 'skill')] }
        : { ...copy, source, pack: pack.name };
    });
  });
  return [...copied, ...AGENT_FORMATS[agent].texts(given)];
}

/** The folders in which deck's files are told from others by their prefix. */
export const managedFolders = (agents: readonly Agent[]): string[] => [
  ...new Set(
    agents.flatMap((agent) =>
      [Object.values(AGENT_FORMATS[agent].copies), AGENT_FORMATS[agent].translated ?? []].flat(),
    ),
  ),
];

/** `rules/api/errors.md` gives `deck-api/errors.md`. */
const prefixed = (file: string): string => PREFIX + file.slice(file.indexOf('/') + 1);
const ofKind = (artifacts: readonly Artifact[], kind: Artifact['kind']): Artifact[] =>
  artifacts.filter((artifact) => artifact.kind === kind && artifact.name.endsWith('.md'));
const excerpt = ({ pack, name }: Artifact, form: 'whole' | 'body'): FilledPiece =>
  excerptOf(path.join(pack.dir, name), pack.name, form);

function inOneFile(given: FolderArtifacts): FilledPiece[] {
  const opening = ({ pack, name }: Artifact): string => `\n\n<!-- deck: ${oneLine(`${name} of ${pack.name}`)} -->\n`;
  return [
    ...ofKind(given.artifacts, 'instructions').flatMap((each) => [{ text: opening(each) }, excerpt(each, 'body')]),
    ...ofKind(given.artifacts, 'rule').flatMap((artifact) => {
      const { paths } = artifact;
      const only = paths.length > 0 ? `The next rule is only for files that match \`${paths.join('`, `')}\`.\n\n` : '';
      return [{ text: opening(artifact) + only }, excerpt(artifact, 'body')];
    }),
  ];
}

function oneFileEach(
  given: FolderArtifacts,
  folder: string,
  ending: string,
  frontMatter: (title: string, globs: string) => string[],
): AgentFile[] {
  const head = (title: string, paths: string[] = []): FilledPiece => {
    const globs = oneLine(paths.flatMap(withoutBraces).join(','));
    return { text: ['---', ...frontMatter(title, globs), '---', ''].join('\n') };
  };
  const instructions = ofKind(given.artifacts, 'instructions').map((each) => excerpt(each, 'body'));
  return [
    ...ofKind(given.artifacts, 'rule').map(
      (artifact): AgentFile => ({
        name: `${folder}/${prefixed(artifact.name).replace(/\.md$/, ending)}`,
        kind: 'rule',
        pieces: [head(artifact.title, artifact.paths), excerpt(artifact, 'body')],
      }),
    ),
    {
      name: `${folder}/${PREFIX}_instructions${ending}`,
      kind: 'rule',
      pieces: [head("The team's instructions"), ...instructions],
      takesBriefs: true,
    },
  ];
}

/** These lists are separated by commas, which `*.{ts,tsx}` holds too. */
function withoutBraces(glob: string): string[] {
  const [, before, choices, after] = /^(.*)\{([^{}]*,[^{}]*)\}(.*)$/.exec(glob) ?? [];
  return choices ? choices.split(',').flatMap((choice) => withoutBraces(before + choice + after)) : [glob];
}
