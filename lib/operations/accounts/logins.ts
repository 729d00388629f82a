import * as z from 'zod';
import { inTransaction } from '@/db/open';
import { allPeople, updatePerson } from '@/db/queries/accounts';
import { clause } from '@/lib/engine/activity/wording';
import { isSamePerson } from '@/lib/engine/board/task';
import type { TrackerConfig } from '@/lib/engine/workspace/tracker-config';
import { defineOperation } from '@/lib/operations/operation';
import { MAY } from '@/lib/operations/roles';
import { DeckError } from '@/lib/system/errors';
import { nameIn, personOf, requireNoReadingToken, requirePerson, whoInput } from './person';
import { personDescriber, personSchema } from './roster';

/** Empty removes the login; left out, it stays. People write `@ada`. */
const login = z
  .string()
  .trim()
  .max(200)
  .regex(/^\P{Cc}*$/u, 'a login is one line')
  .transform((text) => text.replace(/^@/, ''))
  .optional();

const loginFields = { github: login, gitlab: login, jira: login, gerrit: login } satisfies Record<
  TrackerConfig['type'],
  unknown
>;

export const setLogins = defineOperation({
  name: 'people.logins',
  summary: "Say who you are on each tracker. An admin may set anybody's",
  roles: MAY.selfServe,
  action: 'set tracker logins',
  runs: 'records',
  input: z.object({ person: whoInput.optional(), ...loginFields }),
  output: personSchema,
  api: {
    route: 'PATCH /people/{person}/logins',
    about: 'As `deck people logins`. An empty text removes a login.',
    body: ['github', 'gitlab', 'jira', 'gerrit'],
  },
  form: true,
  audit: {
    intent: ({ person }, { actor }) => ({ subject: person ?? actor.name }),
    outcome: ({ name, logins }) => ({ name, now: Object.entries(logins).map(([type, id]) => `${id} (${type})`) }),
  },
  wording: {
    verb: ['set', 'set'],
    object: (act) => `the tracker logins of ${nameIn(act)}${clause(' to ', act.get('now'))}`,
  },
  async run(context, { person, ...given }) {
    const [db, { actor }] = [await context.records(), context];
    requireNoReadingToken(actor);
    return inTransaction(db, () => {
      const row = person ? requirePerson(db, person) : personOf(db, actor);
      if (row.id !== actor.personId && actor.role !== 'admin') {
        throw new DeckError('forbidden', "Only an admin sets somebody else's logins.", `Ask ${row.name} or an admin.`);
      }
      const logins = { ...row.logins };
      for (const [type, id] of Object.entries(given)) {
        if (id === '') delete logins[type];
        if (!id) continue;
        const holder = allPeople(db).find((other) => other.id !== row.id && isSamePerson(other.logins[type] ?? '', id));
        if (holder) {
          throw new DeckError('conflict', `${holder.name} is ${id} on ${type}.`, 'If that is wrong, ask an admin.');
        }
        logins[type] = id;
      }
      return personDescriber(db)(updatePerson(db, row.id, { logins }));
    });
  },
});
