import * as z from 'zod';
import type { ConfigOf } from '@/lib/engine/workspace/tracker-config';
import type { GitHubClient } from '@/lib/services/github/client';
import type { Page } from '@/lib/services/trackers/adapter';
import { DeckError } from '@/lib/system/errors';
import { issueSchema, searchSchema, ticketOf } from './schema';

const KINDS = { issues: ['issue'], pulls: ['pull'], both: ['issue', 'pull'] };
const NAMES_A_KIND = /(^|[\s(])-?(is|type):(issue|pr|pull-request)\b/i;

/** Open items. The list has no lag and no ceiling of its own, but mixes in pull requests. */
export async function* listPages(client: GitHubClient, config: ConfigOf<'github'>): AsyncGenerator<Page> {
  const kinds = KINDS[config.include ?? 'issues'];
  // Oldest first, so that an item opened during the read moves no other to a page already read.
  const query = { state: 'open', sort: 'created', direction: 'asc' };
  for await (const { page, more } of client.pages(z.array(issueSchema), `/repos/${config.repo}/issues`, query)) {
    yield { tickets: page.filter(({ kind }) => kinds.includes(kind)), more };
  }
}

/** One search for each kind: GitHub refuses some tokens a search for both at once. */
export async function* searchPages(client: GitHubClient, config: ConfigOf<'github'>): AsyncGenerator<Page> {
  const { repo, query = '', include = 'issues' } = config;
  const kinds = NAMES_A_KIND.test(query)
    ? ['']
    : KINDS[include].map((kind) => (kind === 'pull' ? 'is:pr' : 'is:issue'));
  for (const kind of kinds) {
    const search = { q: `repo:${repo} ${query} ${kind}`.trim(), sort: 'created', order: 'asc' };
    let seen = 0;
    for await (const { page, more } of client.pages(searchSchema, '/search/issues', search)) {
      if (page.items.some((item) => !item.repository_url.toLowerCase().endsWith(`/${repo.toLowerCase()}`))) {
        const next = 'Take "repo:", "org:" and "user:" out of the query, and give each repository its own source.';
        throw new DeckError('invalid_input', `The query finds items outside ${repo}, whose numbers would clash.`, next);
      }
      seen += page.items.length;
      // A search ends at 1,000 results, whatever it counted.
      const partial = page.incomplete_results || (!more && seen < page.total_count);
      yield { tickets: page.items.map(ticketOf), more, partial };
    }
  }
}
