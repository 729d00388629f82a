import { gerrit } from './gerrit';
import { github } from './github';
import { gitlab } from './gitlab';
import { jiraCloud, jiraDataCenter } from './jira';
import { startServer } from './server';

const SERVICES = { github, gitlab, 'jira-cloud': jiraCloud, 'jira-datacenter': jiraDataCenter, gerrit };
export const FAKE_TRACKERS = Object.keys(SERVICES);

const PEOPLE = [
  { login: 'ana', name: 'Ana Lima' },
  { login: 'ben', name: 'Ben Okafor' },
  { login: 'cleo', name: 'Cleo Park' },
  { login: 'anatole', name: 'Anatole Roy' },
];

/**
 * Starts a loopback fake of a tracker. Put `fake.backlog` in a descriptor's `backlog` and `fake.vars` in the
 * environment; call `fake.stop()` at the end. The token is ana's; `fake.varsOf('ben')` signs in as another.
 *
 * A ticket is `{ title, number?, body?, done?, holders?: [login], labels?, components?, pull? }`. `fake.tickets` is
 * the live state, to read or change. So are the switches below, which are also options. For `fake.fail`, see server.ts.
 */
export async function startFakeTracker(kind, { tickets = [], people = PEOPLE, ...switches } = {}) {
  const service = SERVICES[kind];
  const server = await startServer(async (request) => {
    const reply = service.answer(fake, request);
    if (request.method !== 'GET') await fake.afterWrite?.(request);
    return reply;
  });
  const fake = {
    ...server,
    kind,
    people: people.map((person, at) => ({ id: 101 + at, token: `fake-token-of-${person.login}`, ...person })),
    tickets: [],
    /** The most items on a page, whatever is asked for. */
    pageSize: 50,
    /** No token is accepted. */
    expired: false,
    /** The project is not shown to any token. */
    hidden: false,
    /** Answers success and keeps nothing. */
    dropsAssignees: false,
    dropsLabels: false,
    /** The origin that links to the next page name. */
    linkOrigin: null,
    /** Called after each write and before its answer: the place for a rival's move. */
    afterWrite: null,
    ...switches,

    idOf: service.idOf,
    add(ticket) {
      const number = Math.max(0, ...fake.tickets.map((one) => one.number)) + 1;
      const blank = { number, body: '', done: false, holders: [], labels: [], components: [] };
      fake.tickets.push({ ...blank, ...structuredClone(ticket) });
      return fake.tickets.at(-1);
    },
    ticket: (number) => (fake.hidden ? undefined : fake.tickets.find((one) => one.number === Number(number))),
    person: (login) => fake.people.find((one) => one.login.toLowerCase() === login.toLowerCase()),
    signedIn: (fits) => (fake.expired ? undefined : fake.people.find(fits)),
    varsOf: (login) => service.vars(fake.person(login)),
    relabel(ticket, add = [], remove = []) {
      if (!fake.dropsLabels)
        ticket.labels = [...new Set([...ticket.labels, ...add])].filter((l) => !remove.includes(l));
      return ticket;
    },
  };
  for (const ticket of tickets) fake.add(ticket);
  const [owner] = fake.people;
  return Object.assign(fake, { backlog: service.backlog(server.url), vars: service.vars(owner), token: owner.token });
}
