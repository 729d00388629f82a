import * as z from 'zod';
import type { Account, Ticket } from '@/lib/engine/board/ticket';
import { webUrl } from '@/lib/services/trackers/adapter';

export const userSchema = z
  .object({ login: z.string() })
  .transform(({ login }): Account => ({ id: login, name: login }));

const issueFields = z.object({
  number: z.number(),
  title: z.string(),
  body: z.string().nullish(),
  state: z.string(),
  assignees: z.array(userSchema).nullish(),
  labels: z.array(z.union([z.string(), z.object({ name: z.string() }).transform(({ name }) => name)])),
  html_url: webUrl,
  pull_request: z.object({}).nullish(),
});

export function ticketOf(issue: z.output<typeof issueFields>): Ticket {
  return {
    id: `#${issue.number}`,
    title: issue.title,
    body: issue.body ?? '',
    done: issue.state === 'closed',
    holders: issue.assignees ?? [],
    author: null,
    labels: issue.labels,
    components: [],
    url: issue.html_url,
    kind: issue.pull_request ? 'pull' : 'issue',
  };
}

export const issueSchema = issueFields.transform(ticketOf);

export const searchSchema = z.object({
  total_count: z.number(),
  incomplete_results: z.boolean(),
  items: z.array(issueFields.extend({ repository_url: z.string() })),
});
