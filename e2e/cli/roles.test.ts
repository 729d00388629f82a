import { encodeReply } from 'next/dist/compiled/react-server-dom-turbopack/client.edge';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { OPERATIONS } from '@/lib/operations/catalog';
import { readBuild } from '../roles/build';
import { callersOf } from '../roles/callers';
import { POWERS, powerOf } from '../roles/powers';
import { STRICTER_INPUTS } from '../roles/stricter-inputs';
import { ACTION_POWERS, PAGE_POWERS, ROUTE_POWERS } from '../roles/surfaces';
import { startTeam } from '../support/team';

const BY_NAME = '/operations/{name}';
const build = readBuild();
const onRecords = OPERATIONS.filter(({ runs }) => runs === 'records');
/** As the operations declare them, which lib/operations/roles.test.ts holds to a reviewed table. */
const OPERATION_POWERS = {
  ...Object.fromEntries(OPERATIONS.map((operation) => [operation.name, powerOf(operation)])),
  // By token. A viewer who is signed in may, through the page's form.
  'people.logins': 'judge',
};
let [team, callers, routes] = [];

beforeAll(async () => {
  team = await startTeam();
  // The server makes its signing key when it first looks for a session.
  await fetch(`${team.url}/sign-in`).then((response) => response.text());
  callers = callersOf(team.state);
  const { paths } = await (await fetch(`${team.url}/api/v1/openapi.json`)).json();
  routes = Object.entries(paths).flatMap(([path, methods]) =>
    Object.entries(methods).map(([method, { 'x-operation': operation }]) => {
      const name = `${method.toUpperCase()} ${path}`;
      return { name, method: method.toUpperCase(), path, operation };
    }),
  );
});
afterAll(() => team.close());

const filled = (path) => path.replace(/\[.*?\]+|\{\w+\}/g, 'none');

async function request(path, headers, init = {}) {
  const response = await fetch(team.url + path, { ...init, headers, redirect: 'manual' });
  const isEndless = response.headers.get('content-type')?.includes('event-stream');
  const text = isEndless ? await response.body.cancel().then(() => '') : await response.text();
  return { status: response.status, headers: response.headers, text };
}

/** A refusal for another reason than the caller, such as a missing field, means that the caller was let in. */
async function api(method, path, headers, body = {}) {
  const init = { method, body: method === 'GET' ? undefined : JSON.stringify(body) };
  const { status, text } = await request(`/api/v1${path}`, headers, init);
  if (status === 404 && text.includes('Unknown operation')) return 'absent';
  if (status === 405 || status === 500) return `HTTP ${status}: ${text}`;
  return { 401: 'asked to sign in', 403: 'forbidden' }[status] ?? 'let in';
}

const callByName = (name, headers, input = {}) => api('POST', `/operations/${name}`, headers, { input });

/** Calls as each caller, and words what differs from the power. A caller that it does not know counts as nobody. */
async function check(what, power, who, send) {
  if (!POWERS[power]) return [`${what} has no power of e2e/roles/powers.ts`];
  const faults = await Promise.all(
    Object.entries(who).map(async ([caller, headers]) => {
      const role = POWERS.read.includes(caller) ? caller : 'nobody';
      const due = POWERS[power].includes(role) ? 'let in' : role === 'nobody' ? 'asked to sign in' : 'forbidden';
      const got = await send(headers);
      return got === due ? [] : [`${what} is for "${power}", so ${caller} should be ${due}, but was: ${got}`];
    }),
  );
  callers.restore();
  return faults.flat();
}

function linesToChange(tableName, table, names) {
  const where = `${tableName} in e2e/roles/surfaces.ts`;
  const choose = 'Choose the power from e2e/roles/powers.ts by what the role table allows, not by what the code does.';
  const powersOf = (line) => (Array.isArray(line) ? line.map(([power]) => power) : [line]);
  return [
    ...names
      .filter((name) => !(name in table) || powersOf(table[name]).some((power) => !POWERS[power]))
      .map((name) => `Add to ${where}:  '${name}'.  ${choose}`),
    ...Object.keys(table)
      .filter((name) => !names.includes(name))
      .map((name) => `Remove from ${where}, or build again:  '${name}'`),
  ];
}

const expectNone = (faults) => expect(faults.length, `\n${faults.join('\n')}\n`).toBe(0);

test('the table has a line for every page and server action of the build, and each route without an operation', () => {
  const bare = routes.filter(({ operation, path }) => !operation && path !== BY_NAME);
  const namesOf = (list) => list.map(({ name }) => name);
  expectNone([
    ...linesToChange('ROUTE_POWERS', ROUTE_POWERS, namesOf(bare)),
    ...linesToChange('PAGE_POWERS', PAGE_POWERS, build.pages),
    ...linesToChange('ACTION_POWERS', ACTION_POWERS, namesOf(build.actions)),
  ]);
});

test('each route lets in the tokens of its power, and no cookie writes', { tags: 'slow' }, async () => {
  const faults = [];
  for (const { name, method, path, operation } of routes.filter(({ path }) => path !== BY_NAME)) {
    const [power, { byToken, bySession }] = [ROUTE_POWERS[name] ?? OPERATION_POWERS[operation], callers];
    const send = (headers) => api(method, filled(path), headers);
    const who = method === 'GET' ? byToken : { ...byToken, "an admin's cookie": bySession.admin };
    faults.push(...(await check(name, power, who, send)));
    if (method === 'GET') faults.push(...(await check(`${name} by cookie`, power, { viewer: bySession.viewer }, send)));
  }
  expectNone(faults);
});

test('by its name, each records operation lets in the tokens of its power, and no other can be called', {
  tags: 'slow',
}, async () => {
  const faults = [];
  for (const { name } of onRecords) {
    faults.push(...(await check(name, OPERATION_POWERS[name], callers.byToken, (as) => callByName(name, as))));
  }
  for (const { name } of OPERATIONS.filter((operation) => !onRecords.includes(operation))) {
    if ((await callByName(name, callers.byToken.admin)) !== 'absent') faults.push(`${name} can be called by name`);
  }
  expectNone(faults);
});

test('force, commands, the team layer and other people need more than the operation does', async () => {
  const faults = [];
  for (const [name, input, power] of STRICTER_INPUTS) {
    const send = (headers) => {
      if (onRecords.some((operation) => operation.name === name)) return callByName(name, headers, input);
      const { method, path } = routes.find(({ operation }) => operation === name);
      const { id, ...fields } = input;
      return api(
        method,
        filled(path) + (method === 'DELETE' ? `?${new URLSearchParams(fields)}` : ''),
        headers,
        fields,
      );
    };
    faults.push(...(await check(`${name} ${JSON.stringify(input)}`, power, callers.byToken, send)));
  }
  expectNone(faults);
});

/** A token opens no page and calls no action, whatever its role. */
function people() {
  const { byToken, bySession } = callers;
  return { ...bySession, 'a ci token': byToken.ci, 'an agent token': byToken.agent, "an admin's token": byToken.admin };
}

/** The guard's redirect carries the address that was asked for, which tells it from any other to /sign-in. */
const MARK = 'role-table';
const isGuard = (target) => target?.startsWith('/sign-in?next=') && target.includes(MARK);

test('each page opens for the people of its power', { tags: 'slow' }, async () => {
  const faults = [];
  for (const page of build.pages) {
    const open = async (as) => {
      const { status, headers, text } = await request(`${filled(page)}?${MARK}`, as);
      if (isGuard(headers.get('location'))) return 'asked to sign in';
      if (status >= 500) return `HTTP ${status}`;
      return status === 403 || text.includes('data-error="forbidden"') ? 'forbidden' : 'let in';
    };
    faults.push(...(await check(page, PAGE_POWERS[page], people(), open)));
  }
  expectNone(faults);
});

test('each server action acts for the people of its power', { tags: 'slow' }, async () => {
  const faults = [];
  for (const { id, name, page } of build.actions) {
    const line = ACTION_POWERS[name];
    for (const [power, fields = {}, state] of Array.isArray(line) ? line : [[line]]) {
      const submit = async (as) => {
        const form = new FormData();
        for (const [field, value] of Object.entries(fields)) form.set(field, value);
        const init = { method: 'POST', body: await encodeReply([state ?? null, form]) };
        const { status, text } = await request(filled(page), { ...as, 'next-action': id }, init);
        if (status >= 400) return `HTTP ${status}`;
        // Only what the action returned: the page may follow it.
        const row = text.match(/"a":"\$@(\w+)"/)?.[1];
        const result = text.split('\n').find((each) => each.startsWith(`${row}:`));
        if (result?.includes('"wayOut":"sign-in"')) return 'asked to sign in';
        return result?.includes('"code":"forbidden"') ? 'forbidden' : 'let in';
      };
      faults.push(...(await check(`${name} ${JSON.stringify(fields)}`, power, people(), submit)));
    }
  }
  expectNone(faults);
});
