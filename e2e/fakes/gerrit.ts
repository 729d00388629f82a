import { basic, route } from './server';

// Gerrit under a path. A ticket's first component is its project, and its holders are "claimed-by-" hashtags.

const PREFIX = '/r';
const CLAIM = 'claimed-by-';
const guarded = (body) => ({
  status: 200,
  headers: { 'content-type': 'application/json; charset=utf-8' },
  body: `)]}'\n${JSON.stringify(body)}\n`,
});
const plain = (status, body) => ({ status, headers: { 'content-type': 'text/plain' }, body: `${body}\n` });
const accountOf = ({ id, login, name }) => ({ _account_id: id, name, username: login });
const projectOf = (ticket) => `acme/${ticket.components[0] ?? 'shop'}`;
const hashtagsOf = (ticket) => [...ticket.labels, ...ticket.holders.map((login) => `${CLAIM}${login}`)];

function changeOf(fake, ticket, options) {
  const owner = fake.people[1] ?? fake.people[0];
  const sha = String(ticket.number).padStart(40, 'a');
  const commit = { subject: ticket.title, message: `${ticket.title}\n\n${ticket.body}\n` };
  const revision = { _number: 1, ...(options.includes('CURRENT_COMMIT') && { commit }) };
  return {
    id: `${encodeURIComponent(projectOf(ticket))}~${ticket.number}`,
    _number: ticket.number,
    project: projectOf(ticket),
    branch: 'main',
    subject: ticket.title,
    status: ticket.done ? 'MERGED' : 'NEW',
    hashtags: hashtagsOf(ticket),
    updated: '2026-01-02 03:04:05.000000000',
    owner: options.includes('DETAILED_ACCOUNTS') ? accountOf(owner) : { _account_id: owner.id },
    ...(options.includes('CURRENT_REVISION') && { current_revision: sha, revisions: { [sha]: revision } }),
  };
}

function routes(fake, caller) {
  const onChange =
    (handle) =>
    (request, { id }) => {
      const ticket = fake.ticket(id.split('~').at(-1));
      return ticket ? handle(request, ticket) : plain(404, `Not found: ${id}`);
    };
  return {
    'GET /accounts/self': () => guarded(accountOf(caller)),
    'GET /changes/': ({ query }) => {
      const words = (query.get('q') ?? 'status:open').split(' ');
      const unknown = words.find((word) => !/^(status|project|hashtag):/.test(word));
      if (unknown) return plain(400, `Unsupported operator ${unknown}`);
      const termsOf = (ticket) => [
        `status:${ticket.done ? 'merged' : 'open'}`,
        `project:${projectOf(ticket)}`,
        ...hashtagsOf(ticket).map((tag) => `hashtag:${tag}`),
      ];
      const found = fake.tickets.filter((one) => !fake.hidden && words.every((word) => termsOf(one).includes(word)));
      const start = Number(query.get('S') ?? 0);
      const end = start + Math.min(Number(query.get('n') ?? 500), fake.pageSize);
      const changes = found.slice(start, end).map((ticket) => changeOf(fake, ticket, query.getAll('o')));
      if (end < found.length) changes.at(-1)._more_changes = true;
      return guarded(changes);
    },
    'GET /changes/:id': onChange(({ query }, ticket) => guarded(changeOf(fake, ticket, query.getAll('o')))),
    'POST /changes/:id/hashtags': onChange(({ body: { add = [], remove = [] } }, ticket) => {
      if (add.some((tag) => tag.includes(','))) return plain(400, 'hashtags may not contain commas');
      const claims = (tags) => tags.filter((tag) => tag.startsWith(CLAIM)).map((tag) => tag.slice(CLAIM.length));
      const holders = [...new Set([...ticket.holders, ...claims(add)])].filter((one) => !claims(remove).includes(one));
      if (!fake.dropsAssignees) ticket.holders = holders;
      const labels = add.filter((tag) => !tag.startsWith(CLAIM));
      return guarded(hashtagsOf(fake.relabel(ticket, labels, remove)));
    }),
  };
}

export const gerrit = {
  idOf: String,
  backlog: (url) => ({ type: 'gerrit', url: `${url}${PREFIX}` }),
  vars: ({ login, token }) => ({ DECK_USER_GERRIT: login, DECK_TOKEN_GERRIT: token }),
  answer(fake, request) {
    // Outside /a/ every caller is anonymous, and sees nothing of a private site.
    if (request.path === `${PREFIX}/changes/`) return guarded([]);
    if (!request.path.startsWith(`${PREFIX}/a/`)) return plain(404, 'Not found');
    const caller = fake.signedIn(({ login, token }) => request.headers.authorization === basic(login, token));
    if (!caller) return plain(401, 'Unauthorized');
    return route(routes(fake, caller), request, `${PREFIX}/a`) ?? plain(404, 'Not found');
  },
};
