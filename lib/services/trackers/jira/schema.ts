import * as z from 'zod';
import type { Account, Ticket } from '@/lib/engine/board/ticket';
import { adfSchema, adfToMarkdown } from './adf';
import { wikiToMarkdown } from './wiki';

const person = { displayName: z.string(), emailAddress: z.string().nullish() };

/** Cloud knows people by `accountId`, Data Center by `name`. */
export const userSchema = z
  .union([z.object({ accountId: z.string(), ...person }), z.object({ name: z.string(), ...person })])
  .transform((user) => ({
    account: { id: 'accountId' in user ? user.accountId : user.name, name: user.displayName } satisfies Account,
    email: user.emailAddress || null,
  }));
export type User = z.output<typeof userSchema>;

const statusSchema = z.object({ name: z.string(), statusCategory: z.object({ key: z.string() }) });

export const FIELDS = 'summary,description,status,assignee,labels,components';

export const issueSchema = z.object({
  key: z.string(),
  fields: z.object({
    summary: z.string(),
    description: z.union([z.string().transform(wikiToMarkdown), adfSchema.transform(adfToMarkdown)]).nullish(),
    status: statusSchema,
    assignee: userSchema.nullish(),
    labels: z.array(z.string()).nullish(),
    components: z.array(z.object({ name: z.string() })).nullish(),
  }),
});
export type Issue = z.output<typeof issueSchema>;

export const cloudPageSchema = z.object({ issues: z.array(issueSchema), nextPageToken: z.string().nullish() });
export const dataCenterPageSchema = z.object({ issues: z.array(issueSchema), total: z.number() });

export const transitionsSchema = z.object({
  transitions: z.array(z.object({ id: z.string(), name: z.string(), to: statusSchema })),
});
export type Transition = z.output<typeof transitionsSchema>['transitions'][number];

export function ticketOf({ key, fields }: Issue, site: string): Ticket {
  return {
    id: key,
    title: fields.summary,
    body: fields.description ?? '',
    done: fields.status.statusCategory.key === 'done',
    holders: fields.assignee ? [fields.assignee.account] : [],
    author: null,
    labels: fields.labels ?? [],
    components: fields.components?.map(({ name }) => name) ?? [],
    url: `${site}/browse/${encodeURIComponent(key)}`,
    kind: 'issue',
  };
}
