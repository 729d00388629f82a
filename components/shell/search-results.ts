import type { OutputOf } from '@/lib/operations/operation';
import type { searchWorkspace } from '@/lib/operations/workspace/search';
import { hrefs } from '@/lib/text/hrefs';
import { PAGES } from './pages';

export type Found = OutputOf<typeof searchWorkspace>;

export interface SearchResult {
  href: string;
  kind: string;
  title: string;
  detail: string;
}

const KINDS = { repo: 'Repository', task: 'Task', toggle: 'Toggle', question: 'Question' };
const UNLISTED = [{ label: 'Guided set-up', href: hrefs.setup() }];

/** The pages whose names hold the text, then what the search found. */
export function searchResultsFor(text: string, found: Found | null): SearchResult[] {
  const wanted = text.trim().toLowerCase();
  const pages = [...PAGES, ...(wanted ? UNLISTED : [])].filter(({ label }) => label.toLowerCase().includes(wanted));
  return [
    ...pages.map(({ label, href }) => ({ href, kind: 'Page', title: label, detail: '' })),
    ...(found?.hits ?? []).map(({ kind, id, title, detail }) => ({
      href: hrefs[kind](id),
      kind: KINDS[kind],
      title,
      detail,
    })),
  ];
}

export const unreadInWords = ({ unread }: Found): string =>
  unread.length > 0
    ? `Could not be read, and not searched: ${unread.map((kind) => KINDS[kind].toLowerCase()).join(', ')}.`
    : '';
