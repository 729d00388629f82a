import type { ReactNode } from 'react';

/** What takes no room, looks like a space, or reorders the text around it. A tab and an emoji's joiners are ordinary. */
const HIDDEN =
  /((?![\t ]|(?<=\p{Extended_Pictographic}|[\d#*])\uFE0F|(?<=\p{Extended_Pictographic}|\p{Emoji_Modifier}|\uFE0F)\u200D)[\p{Cc}\p{Cf}\p{Z}\p{Default_Ignorable_Code_Point}])/u;

const MOST_NAMED = 20;
const NAMES: Record<string, string> = { '\r': 'CR', '\n': 'LF', '\u001b': 'ESC', '\u00a0': 'NBSP', '\uFEFF': 'BOM' };

const nameOf = (character: string): string =>
  NAMES[character] ?? `U+${character.codePointAt(0)?.toString(16).toUpperCase().padStart(4, '0')}`;

/** Source or a file's name, with each hidden character named in its place. */
export function visible(text: string): ReactNode {
  const parts = text.split(HIDDEN);
  if (parts.length === 1) return text;
  const rest = parts.splice(2 * MOST_NAMED).map((part, index) => (index % 2 === 1 ? '\uFFFD' : part));
  return [...parts, rest.join('')].map((part, index) =>
    index % 2 === 1 && index < parts.length ? (
      <span key={index} className="hidden-character">
        {nameOf(part)}
      </span>
    ) : (
      part
    ),
  );
}
