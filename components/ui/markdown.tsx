import clsx from 'clsx';
import { Lexer, type MarkedToken, type Token } from 'marked';
import { Fragment, type ReactNode } from 'react';
import { Code } from './text';

/** Deeper nesting is shown as it was typed. */
const DEEPEST = 16;
/** Matching emphasis takes time with the square of the marks, so a text with more is shown as it was typed. */
const MOST_MARKS = 1000;

const isTangled = (text: string): boolean =>
  (text.match(/[*_~[>]/g)?.length ?? 0) > MOST_MARKS || /^(?:[ \t]*(?:[-+]|\d+[.)])[ \t]){17}/m.test(text);
const lex = (text: string): Token[] => new Lexer({ gfm: true }).lex(text);

/** What a person or an agent typed. Tokens become elements, so HTML stays text. For server components. */
export function Markdown({ text, className }: { text: string; className?: string }): ReactNode {
  return (
    <div className={clsx('wrap-anywhere min-w-0 space-y-2 whitespace-pre-line', className)}>
      {isTangled(text) ? text : elements(lex(text), 0)}
    </div>
  );
}

/** The same inside a line of text: headings, lists and tables run on. */
export function InlineMarkdown({ text }: { text: string }): ReactNode {
  return isTangled(text) ? text : elements(runOn(lex(text)), 0);
}

function runOn(blocks: Token[]): Token[] {
  const say = (raw: string): Token => ({ type: 'text', raw, text: raw });
  const joined = (parts: Token[][], gap: string): Token[] =>
    parts.filter(({ length }) => length > 0).flatMap((part, index) => (index > 0 ? [say(gap), ...part] : part));
  const inline = (token: MarkedToken): Token[] => {
    switch (token.type) {
      case 'space':
      case 'hr':
      case 'def':
        return [];
      case 'paragraph':
        return token.tokens;
      case 'heading':
        return [{ ...token, type: 'strong' }];
      case 'code':
        return [{ ...token, type: 'codespan' }];
      case 'blockquote':
        return runOn(token.tokens);
      case 'list':
        return joined(
          token.items.map(({ tokens }) => runOn(tokens)),
          ' · ',
        );
      case 'table':
        return joined(
          [token.header, ...token.rows].flat().map(({ tokens }) => tokens),
          ' · ',
        );
      default:
        return [token];
    }
  };
  return joined(
    blocks.map((block) => inline(block as MarkedToken)),
    ' ',
  );
}

const elements = (tokens: Token[], depth: number): ReactNode =>
  tokens.map((token, index) => (
    <Fragment key={index}>{depth > DEEPEST ? token.raw : element(token as MarkedToken, depth)}</Fragment>
  ));

const link = (href: string, label: ReactNode): ReactNode =>
  /^(https?:\/\/|mailto:)/i.test(href) ? (
    <a href={href} rel="noreferrer nofollow" className="text-accent underline underline-offset-3">
      {label}
    </a>
  ) : (
    label
  );

function element(token: MarkedToken, depth: number): ReactNode {
  const within = (tokens: Token[]): ReactNode => elements(tokens, depth + 1);
  switch (token.type) {
    case 'space':
    case 'def':
      return null;
    case 'text':
      return token.tokens ? within(token.tokens) : token.raw;
    case 'escape':
      return token.text;
    case 'paragraph':
      return <p>{within(token.tokens)}</p>;
    // A typed heading must not pass for one of the page's own.
    case 'heading':
      return <p className="font-semibold">{within(token.tokens)}</p>;
    case 'strong':
    case 'em':
    case 'del':
      return <token.type>{within(token.tokens)}</token.type>;
    case 'br':
    case 'hr':
      return <token.type />;
    case 'codespan':
      return <Code>{token.text}</Code>;
    case 'code':
      return (
        <pre className="overflow-x-auto rounded-md border bg-subtle p-2.5 font-mono font-normal text-xs">
          {token.text}
        </pre>
      );
    case 'blockquote':
      return <blockquote className="space-y-2 border-l-2 pl-3">{within(token.tokens)}</blockquote>;
    case 'link':
      return link(token.href, within(token.tokens));
    // Loading an image would tell its host who reads the question.
    case 'image':
      return link(token.href, token.text || 'image');
    case 'list': {
      const items = token.items.map(({ tokens, task, checked }, index) => (
        <li key={index}>
          {task && (checked ? '☑ ' : '☐ ')}
          {within(tokens)}
        </li>
      ));
      if (!token.ordered) return <ul className="list-disc pl-5">{items}</ul>;
      return (
        <ol start={Number(token.start)} className="list-decimal pl-5">
          {items}
        </ol>
      );
    }
    case 'table':
      return (
        <table className="wrap-normal block overflow-x-auto">
          <tbody>
            {[token.header, ...token.rows].map((cells, row) => (
              <tr key={row} className="first:font-medium">
                {cells.map(({ tokens }, column) => (
                  <td key={column} className="border px-2 py-1">
                    {within(tokens)}
                  </td>
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      );
    default:
      return token.raw;
  }
}
