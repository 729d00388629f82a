import { openDatabase } from '@/db/open';
import { insertPerson } from '@/db/queries/accounts';
import { call } from '@/lib/operations/call';
import { createContext } from '@/lib/operations/context';

const ROLES = { Grace: 'lead', Hal: 'lead', Bo: 'member', Cy: 'member', Vi: 'viewer' };

/** Gives a sandbox a team. Each of them, and `agent` for Bo, calls an operation in this process. */
export function teamIn(box) {
  const db = openDatabase(createContext(box.env(), { name: 'Ada', role: 'admin' }).knowledge.location.stateDir);
  for (const [name, role] of Object.entries(ROLES))
    insertPerson(db, { id: name, name, email: `${name.toLowerCase()}@example.com`, role });
  const as =
    (name, role) =>
    (operation, input = {}, where = {}) =>
      call(operation, createContext(box.env(where), { name, role }), input);
  const people = Object.entries(ROLES).map(([name, role]) => [name.toLowerCase(), as(name, role)]);
  return { db, agent: as('Bo', 'agent'), ...Object.fromEntries(people) };
}
