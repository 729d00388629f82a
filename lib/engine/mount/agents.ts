import path from 'node:path';
import { readDocuments } from '@/lib/engine/packs/documents';
import { isFile, readText, realPath } from '@/lib/system/files';
import type { Problem } from '@/lib/system/problems';
import { oneLine } from '@/lib/system/words';
import type { Artifact } from './artifacts';
import { markOf } from './disk';
import type { Agent, FileEntry } from './manifest';
import { excerptOf, type Filled } from './pieces';

/** A file that an agent reads, named from the folder that is mounted into. */
export type Wanted = { name: string; kind: FileEntry['kind'] } & (
  | { source: string; pack: string }
  | {
      pieces: Filled[];
      /** At the root it takes the briefs, and may then have no excerpt. */
      takesBriefs?: true | undefined;
    }
);

export interface Offer {
  dir: string;
  artifacts: readonly Artifact[];
  agents: readonly Agent[];
  warnings: Problem[];
}

interface Format {
  title: string;
  /** Where it reads plain copies of a pack's folders. A new `deck-` file there can be saved. */
  copies: Partial<Record<'rules' | 'agents' | 'skills', string>>;
  /** Where it reads rules in a form of its own. */
  translated?: string;
  /** It does not look above the top of a checkout. */
  staysInCheckout?: true;
  /** Whether it loads a rule only for the files that the rule names. */
  knowsPaths: boolean;
  texts(offer: Offer): Wanted[];
}

export const PREFIX = 'deck-';
export const CODEX_FILE = 'AGENTS.override.md';
export const CODEX_BYTES = 32 * 1024;
const SHARED_SKILLS = '.agents/skills';

export const FORMATS: Record<Agent, Format> = {
  claude: {
    title: 'Claude Code',
    copies: { rules: '.claude/rules', agents: '.claude/agents', skills: '.claude/skills' },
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
    staysInCheckout: true,
    knowsPaths: false,
    texts(offer) {
      // The override hides AGENTS.md, so it begins with a copy.
      const file = path.join(offer.dir, 'AGENTS.md');
      const own = { text: readText(file) ?? '', mirrors: { file, mark: markOf(realPath(file)) } };
      return [{ name: CODEX_FILE, kind: 'rule', pieces: [own, ...inOneFile(offer)], takesBriefs: true }];
    },
  },
  gemini: {
    title: 'Gemini CLI',
    copies: { skills: SHARED_SKILLS },
    knowsPaths: false,
    texts: (offer) => [{ name: 'GEMINI.md', kind: 'rule', pieces: inOneFile(offer), takesBriefs: true }],
  },
  cursor: {
    title: 'Cursor',
    copies: { skills: SHARED_SKILLS },
    translated: '.cursor/rules',
    knowsPaths: true,
    texts: (offer) =>
      oneFileEach(offer, '.cursor/rules', '.mdc', (title, globs) => [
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
    texts: (offer) =>
      offer.agents.includes('claude')
        ? []
        : oneFileEach(offer, '.github/instructions', '.instructions.md', (_title, globs) => [
            `applyTo: ${JSON.stringify(globs || '**')}`,
          ]),
  },
};

export function filesFor(agent: Agent, offer: Offer): Wanted[] {
  // Cursor reads Claude Code's skills too.
  const copies = agent === 'cursor' && offer.agents.includes('claude') ? {} : FORMATS[agent].copies;
  const copied = offer.artifacts.flatMap(({ kind, pack, files }): Wanted[] => {
    const folder = kind === 'instructions' ? undefined : copies[`${kind}s`];
    if (!folder || kind === 'instructions') return [];
    return files.map((file) => ({
      name: `${folder}/${prefixed(file)}`,
      kind,
      source: path.join(pack.dir, file),
      pack: pack.name,
    }));
  });
  return [...copied, ...FORMATS[agent].texts(offer)];
}

/** The folders in which deck's files are told from others by their prefix. */
export const managedFolders = (agents: readonly Agent[]): string[] => [
  ...new Set(agents.flatMap((agent) => [Object.values(FORMATS[agent].copies), FORMATS[agent].translated ?? []].flat())),
];

/** `rules/api/errors.md` gives `deck-api/errors.md`. */
const prefixed = (file: string): string => PREFIX + file.slice(file.indexOf('/') + 1);
const ofKind = (artifacts: readonly Artifact[], kind: Artifact['kind']): Artifact[] =>
  artifacts.filter((artifact) => artifact.kind === kind && artifact.name.endsWith('.md'));
const excerpt = ({ pack, name }: Artifact, form: 'whole' | 'body'): Filled =>
  excerptOf(path.join(pack.dir, name), pack.name, form);

interface Rule {
  artifact: Artifact;
  title: string;
  paths: string[];
}

function rulesOf({ artifacts, warnings }: Offer): Rule[] {
  const rules = ofKind(artifacts, 'rule');
  const documents = [...new Set(rules.map(({ pack }) => pack.dir))].flatMap((dir) => {
    const { documents, problems } = readDocuments(dir);
    warnings.push(...problems);
    return documents;
  });
  const bySource = new Map(documents.map((document) => [document.source.file, document]));
  return rules.map((artifact) => {
    const { title = artifact.name, paths = [] } = bySource.get(path.join(artifact.pack.dir, artifact.name)) ?? {};
    return { artifact, title, paths };
  });
}

function inOneFile(offer: Offer): Filled[] {
  const opening = ({ pack, name }: Artifact): string => `\n\n<!-- deck: ${oneLine(`${name} of ${pack.name}`)} -->\n`;
  return [
    ...ofKind(offer.artifacts, 'instructions').flatMap((each) => [{ text: opening(each) }, excerpt(each, 'body')]),
    ...rulesOf(offer).flatMap(({ artifact, paths }) => {
      const only = paths.length > 0 ? `The next rule is only for files that match \`${paths.join('`, `')}\`.\n\n` : '';
      return [{ text: opening(artifact) + only }, excerpt(artifact, 'body')];
    }),
  ];
}

function oneFileEach(
  offer: Offer,
  folder: string,
  ending: string,
  frontMatter: (title: string, globs: string) => string[],
): Wanted[] {
  const head = (title: string, paths: string[] = []): Filled => {
    const globs = oneLine(paths.flatMap(withoutBraces).join(','));
    return { text: ['---', ...frontMatter(title, globs), '---', ''].join('\n') };
  };
  const instructions = ofKind(offer.artifacts, 'instructions').map((each) => excerpt(each, 'body'));
  return [
    ...rulesOf(offer).map(
      ({ artifact, title, paths }): Wanted => ({
        name: `${folder}/${prefixed(artifact.name).replace(/\.md$/, ending)}`,
        kind: 'rule',
        pieces: [head(title, paths), excerpt(artifact, 'body')],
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
