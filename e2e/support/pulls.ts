import { onTestFinished } from 'vitest';
import { shopWithBoard } from './board';
import { startHub } from './hub';

/** The shop with a file board, and `published` on the fake GitHub. */
export async function shopOnGitHub({ published = ['schema', 'orders'], task = {}, descriptor = {}, ...options } = {}) {
  const hub = await startHub();
  onTestFinished(() => hub.fake.stop());
  const tasks = [{ id: 'T-1', title: 'Refunds', ...task }];
  const box = shopWithBoard(tasks, { descriptor: { github: hub.github, ...descriptor }, ...options });
  Object.assign(box.vars, hub.fake.vars);
  for (const repo of published) hub.publish(box, repo);
  const push = (repo) => box.git(repo, 'push', '-q', '-f', '-u', 'origin', 'HEAD');
  const branch = (repo, name = 't-1-refunds') => {
    box.git(repo, 'switch', '-q', '-c', name);
    return box.change(repo);
  };
  /** A commit on a pushed branch, and its pull request. */
  const propose = (repo, pull = {}) => {
    branch(repo, pull.head);
    push(repo);
    return hub.open(`acme/${repo}`, { head: 't-1-refunds', ...pull });
  };
  return { box: Object.assign(box, { push, branch, propose }), hub, fake: hub.fake };
}

export const listed = ({ pull_requests }) =>
  pull_requests.map(({ repository, number, state }) => `${repository}#${number} ${state}`);
