import type { SuggestedGate } from '@/lib/engine/ecosystems/protocol';
import { type ManagerId, programOf } from './manager';
import { declaredIn, type Manifest } from './manifest';

/** Each takes the first of its scripts that the package has, and that can serve as a check. */
const KINDS = [
  { id: 'lint', title: 'Lint', level: 'static', scripts: ['lint:ci', 'lint:check', 'check:lint', 'lint', 'test:lint'] },
  {
    ...{ id: 'types', title: 'Types', level: 'static' },
    scripts: [
      'typecheck',
      'type-check',
      'check-types',
      'check:types',
      'types:check',
      'test:types',
      'lint:types',
      'types',
      'check',
      'tsc',
    ],
  },
  { id: 'build', title: 'Build', level: 'build', scripts: ['build'] },
  { id: 'test', title: 'Tests', level: 'build', scripts: ['test', 'test:ci', 'test:run', 'test:unit'] },
];

/** npm's placeholder, and scripts that edit the source or never end. */
const NO_CHECK = /no test specified|^\s*(?:echo [^&|;]*|exit 0|true|:)?\s*$|\s--(?:fix|write|watch(?:All)?)(?![\w=-])/i;

/** These names say too little by themselves. */
const isCheck = (name: string, text: string): boolean =>
  !NO_CHECK.test(text) && (!['types', 'check', 'tsc'].includes(name) || /--noEmit|svelte-check/.test(text));

// Only at the top. Other Markdown, such as a help text in docs/ or a template's README, may be part of a program.
const PROSE = ['README', 'CHANGELOG', 'CONTRIBUTING', 'CODE_OF_CONDUCT', 'SECURITY', '.github/**/*'].map(
  (name) => `!${name}.md`,
);
const NOTES = '!.changeset/';
const MARKDOWN_TOOLS =
  /markdown|mdx|remark|^marked$|doctest|vitepress|vuepress|docusaurus|docsify|nextra|astro|gatsby|11ty|rspress|storybook|contentlayer|nuxt\/content|mdsvex|typedoc/;
const STARTERS = /^(?:cross-env|npx|c8|nyc|-.*)$/;
/** Any other program may do anything, such as checking the format of every file. */
const PLAIN_PROGRAMS =
  /^(?:node|tsx|jest|vitest|mocha|ava|tap|tape|uvu|jasmine|tsd|playwright|tsc|tsgo|vue-tsc|tsup|tsdown|unbuild|rollup|rolldown|esbuild|swc|babel|vite|webpack|next|npm|pnpm|yarn|bun|turbo|nx|lerna|run-[sp]|npm-run-all|rimraf|rm|mkdir|cp|echo|exit)$/;
const CHECKS_PROSE = /\.md\b|readme|prettier|dprint|oxfmt|spell|markdown|remark|changeset|\b(?:lint|format|docs?)\b/i;
const TESTS_PROSE =
  /(?:^|\/)(?:__)?(?:tests?|spec|fixtures?|src)(?:__)?\/.*(?:readme|changelog|\bdocs?\b)|(?:readme|docs?)[.-](?:test|spec)\./i;

const BARE_RUNNER = /^(?:node --test|jest|vitest(?: run)?|mocha)(?: --[\w-]+)*$/;

interface GateSource {
  manager: ManagerId;
  manifest: Manifest;
  /** The manifests and files that its scripts may work on: for a workspace's root, those of the members too. */
  manifests: readonly Manifest[];
  files: readonly string[];
}

export function suggestGates(source: GateSource): SuggestedGate[] {
  const { manager, manifest } = source;
  return KINDS.flatMap(({ id, title, level, scripts }) => {
    const script = scripts.find((name) => isCheck(name, manifest.scripts[name] ?? ''));
    if (!script || (id === 'test' && findsNoTest(textOf(script, manifest.scripts), source.files))) return [];
    // "bun test" is Bun's own runner, and not the script.
    const command = `${programOf(manager)} ${script === 'test' && manager !== 'bun' ? '' : 'run '}${script}`;
    const inputs = level === 'build' ? inputsOf(script, source) : undefined;
    return [{ id: `npm-${id}`, title, from_level: level, command, inputs, outputs: id === 'build' ? undefined : [] }];
  });
}

/** The script only starts a runner that looks for tests by their names, and no file has such a name. */
function findsNoTest(text: string, files: readonly string[]): boolean {
  const isTest = (file: string): boolean =>
    /test|spec/i.test(file) || /(?:^|\/)(?:jest\.config|\.mocharc)\./.test(file);
  return BARE_RUNNER.test(text.trim()) && !files.some(isTest);
}

function inputsOf(script: string, { manifests, files }: GateSource): string[] | undefined {
  const text = manifests.map(({ scripts }) => textOf(script, scripts)).join('\n');
  const programs = text
    .split(/[\n&|;]+/)
    .flatMap((command) => command.split(/\s+/).find((word) => /^[^=]+$/.test(word) && !STARTERS.test(word)) ?? []);
  if (CHECKS_PROSE.test(text) || !programs.every((program) => PLAIN_PROGRAMS.test(program))) return undefined;
  const tools = manifests.flatMap((manifest) => declaredIn(manifest).map(({ key }) => key));
  const buildsProse = tools.some((name) => MARKDOWN_TOOLS.test(name) && !name.includes('lint'));
  return buildsProse || files.some((file) => TESTS_PROSE.test(file)) ? [NOTES] : [...PROSE, NOTES];
}

/** A script with its hooks, and all the others that it may call. */
function textOf(script: string, scripts: Manifest['scripts']): string {
  const called = new Set([script]);
  for (const name of called) {
    const words = scripts[name]?.match(/[\w:-]+\*?/g) ?? [];
    const isCalled = (other: string): boolean =>
      [`pre${name}`, `post${name}`, ...words].some((word) =>
        word.endsWith('*') ? other.startsWith(word.slice(0, -1).replace(/^npm:/, '')) : other === word,
      );
    for (const other of Object.keys(scripts).filter(isCalled)) called.add(other);
  }
  return [...called].map((name) => scripts[name] ?? '').join('\n');
}
