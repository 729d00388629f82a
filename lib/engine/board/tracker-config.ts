import * as z from 'zod';
import { field } from '@/lib/system/yaml-schema';

const text = field.text.optional();
const url = z.url({ protocol: /^https?$/, error: 'an http or https URL' });

const common = {
  token_command: text,
  in_progress: z
    .string()
    .regex(/^(assignee|label:.+)$/, '"assignee" or "label:<name>"')
    .optional(),
};

export const TRACKER_SCHEMAS = {
  github: z.object({
    type: z.literal('github'),
    repo: z.string().regex(/^[\w.-]+\/[\w.-]+$/, 'owner/name'),
    api: url.optional(),
    url: url.optional(),
    query: text,
    include: z.enum(['issues', 'pulls', 'both']).optional(),
    base: text,
    ...common,
  }),
  gitlab: z.object({
    type: z.literal('gitlab'),
    project: field.name,
    url: url.optional(),
    state: text,
    labels: text,
    ...common,
  }),
  jira: z.object({
    type: z.literal('jira'),
    url,
    project: text,
    jql: text,
    user: text,
    issue_type: text,
    /** A component's name to the repository, or repositories, that it stands for. */
    components: field.map(field.oneOrMore),
    ...common,
  }),
  gerrit: z.object({ type: z.literal('gerrit'), url, query: text, user: text, ...common }),
};

export type TrackerType = keyof typeof TRACKER_SCHEMAS;
export type TrackerConfig = z.output<(typeof TRACKER_SCHEMAS)[TrackerType]>;

const ID_SHAPES: Record<TrackerType, RegExp> = {
  github: /^#\d+$/,
  gitlab: /^#\d+$/,
  jira: /^[A-Z][A-Z0-9_]*-\d+$/,
  gerrit: /^\d+$/,
};

export const isTrackerType = (type: string): type is TrackerType => Object.hasOwn(TRACKER_SCHEMAS, type);

/** Whether a tracker could have an item with this id. */
export function mayHold(config: TrackerConfig, id: string): boolean {
  const isOtherProject = config.type === 'jira' && !config.jql && !id.startsWith(`${config.project}-`);
  return ID_SHAPES[config.type].test(id) && !isOtherProject;
}
