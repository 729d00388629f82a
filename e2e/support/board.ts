import { stringify } from 'yaml';
import { shop } from './shop';

/** The shop with a file board. `tasks` is a list, or the file's text. */
export function shopWithBoard(tasks, { descriptor = {}, files = {}, values = {}, ...options } = {}) {
  return shop({
    descriptor: { backlog: [{ type: 'tasks', file: 'board.yaml' }], ...descriptor },
    choices: { values: { gate_level: 'build', tracker_writes: 'allow', ...values } },
    files: { 'board.yaml': typeof tasks === 'string' ? tasks : stringify({ tasks }), ...files },
    ...options,
  });
}
