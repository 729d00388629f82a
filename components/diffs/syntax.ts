import { posix } from 'node:path';
import { createContext, Script } from 'node:vm';
import cmake from 'highlight.js/lib/languages/cmake';
import dockerfile from 'highlight.js/lib/languages/dockerfile';
import groovy from 'highlight.js/lib/languages/groovy';
import protobuf from 'highlight.js/lib/languages/protobuf';
import scala from 'highlight.js/lib/languages/scala';
import { common, createLowlight } from 'lowlight';
import { LIMITS } from '@/lib/system/limits';

export type Colour = 'keyword' | 'string' | 'constant' | 'name' | 'comment';

export interface Token {
  text: string;
  colour?: Colour | undefined;
}

/** By highlight.js's scopes. Code inside a string, such as `${total}`, is plain again. */
const SCOPES: Record<Colour | 'plain', string[]> = {
  keyword: ['keyword', 'doctag', 'meta', 'selector-tag', 'template-tag', 'name', 'bullet'],
  string: ['string', 'regexp', 'link', 'code'],
  constant: ['number', 'literal', 'symbol', 'attr', 'attribute', 'variable', 'template-variable'],
  name: ['title', 'type', 'built_in', 'section', 'selector-class', 'selector-id'],
  comment: ['comment', 'quote'],
  plain: ['subst'],
};
const COLOURS = new Map<string, Colour | undefined>(
  Object.entries(SCOPES).flatMap(([colour, scopes]) =>
    scopes.map((scope) => [`hljs-${scope}`, colour === 'plain' ? undefined : (colour as Colour)] as const),
  ),
);

function createHighlighter(): ReturnType<typeof createLowlight> {
  const made = createLowlight({ ...common, cmake, dockerfile, groovy, protobuf, scala });
  made.registerAlias({ groovy: ['gradle'], xml: ['vue', 'svelte', 'csproj'], python: ['pyi', 'bzl'] });
  return made;
}

let highlighter: ReturnType<typeof createLowlight> | undefined;
type Node = ReturnType<ReturnType<typeof createLowlight>['highlight']>['children'][number];

// Only a script's timeout can stop a regular expression that backtracks.
const script = new Script('work()');
const sandbox = createContext({});

/** Gives the lines of a file's texts their tokens. A text has none where the language is unknown or the time is up. */
export type Colourer = (path: string, texts: readonly string[][]) => (Token[][] | null)[];

const processorMs = (): number => process.cpuUsage().user / 1000;

/** All that one colourer does shares `milliseconds` of processor time, so a busy machine colours as much as an idle one. */
export function createColourer(milliseconds: number = LIMITS.colouringMs): Colourer {
  let left = milliseconds;
  return (path, texts) => {
    highlighter ??= createHighlighter();
    const { highlight, registered } = highlighter;
    const name = posix.basename(path).toLowerCase();
    const language = name === 'cmakelists.txt' ? 'cmake' : name.slice(name.lastIndexOf('.') + 1);
    if (left <= 0 || !/^[a-z\d+]+$/.test(language) || !registered(language)) return [];
    const started = processorMs();
    try {
      sandbox.work = () => texts.map((lines) => tokensOf(highlight(language, lines.join('\n')).children, lines));
      return script.runInContext(sandbox, { timeout: milliseconds });
    } catch {
      // It may have been stopped while it compiled a language.
      highlighter = undefined;
      return [];
    } finally {
      left -= processorMs() - started;
    }
  };
}

/** Null unless the tokens spell the lines, since a reviewer must read just what was written. */
function tokensOf(nodes: Node[], lines: readonly string[]): Token[][] | null {
  const tokens: Token[][] = [[]];
  const visit = (node: Node, colour: Colour | undefined): void => {
    if (node.type === 'element') {
      const scope = String([node.properties.className].flat()[0]);
      for (const child of node.children) visit(child, COLOURS.has(scope) ? COLOURS.get(scope) : colour);
    } else if (node.type === 'text') {
      for (const [index, text] of node.value.split('\n').entries()) {
        if (index > 0) tokens.push([]);
        const last = tokens.at(-1)?.at(-1);
        if (last && last.colour === colour) last.text += text;
        else if (text) tokens.at(-1)?.push({ text, colour });
      }
    }
  };
  for (const node of nodes) visit(node, undefined);
  return lines.every((line, index) => tokens[index]?.map(({ text }) => text).join('') === line) ? tokens : null;
}
