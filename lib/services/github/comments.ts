import pMap from 'p-map';
import * as z from 'zod';
import type { Pull } from '@/lib/engine/change/pull';
import { isSameBody } from '@/lib/engine/pulls/body';
import { isDenied, isFateUnknown, unlessAbsent } from '@/lib/services/http/failure';
import { at, type GitHubClient } from './client';

const commentSchema = z.object({
  id: z.number(),
  body: z.string().default(''),
  user: z.object({ type: z.string(), login: z.string() }).nullable(),
  author_association: z.string().optional(),
});
type Comment = z.infer<typeof commentSchema>;
type Thread = Pick<Pull, 'repository' | 'number'>;

const OF_THE_TEAM = ['OWNER', 'MEMBER', 'COLLABORATOR'];

/** deck's comments on pull requests. */
export class GitHubComments {
  private me: Promise<{ login: string } | null> | undefined;

  constructor(private readonly client: GitHubClient) {}

  /** Keeps one comment that starts with the marker. Returns whether anything had to change. */
  async keep(pull: Thread, marker: string, body: string): Promise<boolean> {
    const [{ issues }, place] = [this.client.rest, at(pull.repository)];
    let found = await this.marked(pull, marker);
    const isNew = found.length === 0;
    if (isNew) {
      const lost = await issues.createComment({ ...place, issue_number: pull.number, body }).then(
        () => null,
        (error: unknown) => (isFateUnknown(error) ? error : Promise.reject(error)),
      );
      // Read back: the answer may have been lost, and another pipeline may have made one meanwhile.
      found = await this.marked(pull, marker);
      if (lost && found.length === 0) throw lost;
    }
    const [first, ...doubles] = found;
    const differs = first !== undefined && !isSameBody(first.body, body);
    if (differs) await issues.updateComment({ ...place, comment_id: first.id, body });
    for (const { id } of doubles) await unlessAbsent(issues.deleteComment({ ...place, comment_id: id }));
    return isNew || differs;
  }

  /** Oldest first. Anyone can type the marker, and could later edit a comment of theirs that deck had adopted. */
  private async marked({ repository, number }: Thread, marker: string): Promise<Comment[]> {
    const path = `/repos/${repository}/issues/${number}/comments`;
    const found = (await this.client.all(z.array(commentSchema), path))
      .flat()
      .filter(({ body }) => body.startsWith(marker));
    const isOurs = await pMap(found, (comment) => this.isOfTheTeam(repository, comment), { concurrency: 1 });
    return found.filter((_, index) => isOurs[index]);
  }

  /** A private member of the organisation shows as a contributor, so GitHub is asked about anybody else. */
  private async isOfTheTeam(repository: string, { user, author_association = '' }: Comment): Promise<boolean> {
    if (!user) return false;
    if (user.type === 'Bot' || OF_THE_TEAM.includes(author_association)) return true;
    const { users, repos } = this.client.rest;
    // The token of a job or an app has no user.
    this.me ??= this.client.read(z.object({ login: z.string() }), users.getAuthenticated()).catch(nullIfDenied);
    if ((await this.me)?.login === user.login) return true;
    const asked = repos.getCollaboratorPermissionLevel({ ...at(repository), username: user.login });
    const access = await this.client.read(z.object({ permission: z.string() }), asked).catch(nullIfDenied);
    return ['admin', 'write'].includes(access?.permission ?? '');
  }
}

const nullIfDenied = (error: unknown): Promise<null> =>
  isDenied(error) ? Promise.resolve(null) : Promise.reject(error);
