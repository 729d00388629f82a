import { maskOutput } from '@/lib/system/mask';
import type { Bundle } from './schema';

/** The one sentence of deck's that quotes what a gate printed. */
const QUOTED_OUTPUT = /"[^\n]{0,40}" is not a number/g;

/** In a command from a machine whose folders are not known. */
const CHECKOUT_PARENT = /(?<=git -C ')\/[^']*\/|(?<=git -C )\/\S*\//g;

const escaped = (text: string): string => text.replace(/[^\w/-]/g, '\\$&');

/** Paths keep their place in the workspace, and lose where that is on a machine. */
function folderRemover({ folders }: Bundle): (text: string) => string {
  if (folders.length === 0) return (text) => text;
  const longestFirst = folders.toSorted((a, b) => b.length - a.length).map(escaped);
  const folder = new RegExp(`(?<![\\w.~-])(?:${longestFirst.join('|')})(?:(/)(?=[^\\s"'])|(?![\\w~-]|\\.\\w))`, 'g');
  return (text) =>
    text.replace(folder, (_, slash: string | undefined) => (slash ? '' : '.')).replace(CHECKOUT_PARENT, '');
}

/**
 * A bundle for readers outside deck, as on a pull request or behind a share link. It has no folder of any machine and
 * nothing shaped like a secret. It has what the gates printed only where a person chose that.
 */
export function forOutsiders(bundle: Bundle, { output = false } = {}): Bundle {
  const withoutFolders = folderRemover(bundle);
  const texts = new Set<string>();
  const json = JSON.stringify({ ...bundle, folders: [] }, (key, value: unknown) => {
    if (typeof value !== 'string') return value;
    if (key === 'tail' && !output) return null;
    const text = withoutFolders(output ? value : value.replace(QUOTED_OUTPUT, 'what it matched is not a number'));
    texts.add(text);
    return text;
  });
  // One look at all the texts is far quicker than one at each, and nearly always finds nothing.
  const all = [...texts].join('\n');
  const hasSecret = maskOutput(all) !== all;
  return JSON.parse(
    json,
    hasSecret ? (_, value: unknown) => (typeof value === 'string' ? maskOutput(value) : value) : undefined,
  );
}
