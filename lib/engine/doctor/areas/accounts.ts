import { quote } from 'shlex';
import { allSources } from '@/lib/engine/board/sources';
import type { AccountsState, Area, Exam } from '@/lib/engine/doctor/area';
import { DAY_MS } from '@/lib/system/limits';
import { isLoopback, runningAddress } from '@/lib/system/server-address';
import { signOnOf } from '@/lib/system/sign-on';
import { listOf, plural, unique } from '@/lib/system/words';

const EXPIRY_WARNING_MS = 14 * DAY_MS;

export const accounts: Area = {
  id: 'accounts',
  title: 'Accounts',
  async check(exam) {
    const signOn = signOnOf(exam.knowledge.env.vars);
    if (signOn && exam.net) await exam.trySignOn(signOn);
    else if (signOn) {
      exam.report('not_tested', { message: 'The sign-on provider was not asked.', next: 'Run "deck doctor --net".' });
    }
    const state = exam.accounts();
    if (state === 'unreadable') {
      exam.report('not_tested', {
        message: 'The accounts could not be read.',
        next: 'See what is said under Records.',
      });
      return 'not read';
    }
    checkPipelineTokens(exam, state);
    if (state.people.length === 0) return 'nobody is invited';
    checkWaysIn(exam, state, signOn !== null);
    checkLogins(exam, state);
    return plural(state.people.length, 'person', 'people') + (signOn ? `, with sign-on at ${signOn.issuer}` : '');
  },
};

function checkWaysIn({ knowledge, report }: Exam, { people }: AccountsState, hasSignOn: boolean): void {
  if (!people.some(({ role }) => role === 'admin')) {
    const message = 'Nobody on the team is an admin, so managing people takes a shell on the server.';
    report('warning', { message, next: 'Run "deck people set NAME --role admin".' });
  }
  const shutOut = hasSignOn ? [] : people.filter((person) => !person.hasWayIn);
  for (const { name } of shutOut) {
    const message = `${name} cannot sign in: they have no password, and no link that still works.`;
    report('warning', { message, next: 'Send them a new link.', command: `deck people link ${quote(name)}` });
  }
  const address = runningAddress(knowledge.location.stateDir);
  // On a team server, the area of hosting says so.
  if (!knowledge.location.hosted && address?.startsWith('http:') && !isLoopback(address)) {
    const message = `Passwords, cookies and tokens travel to ${address} without encryption.`;
    report('warning', { message, next: 'Put a proxy with TLS in front, and give --public-url its https address.' });
  }
}

/** A pipeline's token fails where nobody is watching. One that has a lasting namesake was replaced. */
function checkPipelineTokens({ report }: Exam, { ciTokens }: AccountsState): void {
  const lasts = ({ suspended, expiresAt }: AccountsState['ciTokens'][number]): boolean =>
    !suspended && Date.parse(expiresAt) - Date.now() > EXPIRY_WARNING_MS;
  for (const { id, name, suspended, expiresAt } of ciTokens) {
    if (ciTokens.some((other) => other.name === name && lasts(other))) continue;
    const tense = Date.parse(expiresAt) > Date.now() ? 'expires' : 'expired';
    const fate = suspended ? 'is suspended: its owner is no longer an admin' : `${tense} on ${expiresAt.slice(0, 10)}`;
    report('warning', {
      message: `The ci token "${name}" ${fate}.`,
      next: `Give its pipeline a new one. If nothing uses it, run "deck token revoke ${id}".`,
      command: `deck token create --name ${quote(name)} --role ci`,
    });
  }
}

function checkLogins({ knowledge, report }: Exam, { people }: AccountsState): void {
  const types = knowledge.part(allSources).flatMap((source) => (source.reader === 'tracker' ? source.config.type : []));
  for (const type of unique(types)) {
    const unknown = people.filter(({ role, logins }) => role !== 'viewer' && !logins[type]).map(({ name }) => name);
    if (unknown.length === 0) continue;
    report('warning', {
      message: `No ${type} login is set for ${listOf(unknown)}, so their claims go by name.`,
      next: `Set it under Settings, or run "deck people logins NAME --${type} LOGIN".`,
    });
  }
}
