import { addPerson } from '@/lib/operations/accounts/people';
import { createToken } from '@/lib/operations/accounts/tokens';
import { callIn } from './fixtures';

/** Invites a person, and returns a token of theirs. */
export async function tokenOf(team, name, role = 'member', tokenRole = role) {
  const email = `${name.toLowerCase()}@example.com`;
  await callIn(team.box, addPerson, { name, email, role }, team.where).catch(() => {});
  return (await callIn(team.box, createToken, { name: 'laptop', for: name, role: tokenRole }, team.where)).token;
}

/** A laptop of the team: the collection, a person's token, and lib, api and web, new or cloned from another laptop. */
export async function teammate(team, name, { role = 'member', from = undefined } = {}) {
  const box = team.laptop();
  Object.assign(box.vars, { DECK_SERVER: team.url, DECK_TOKEN: await tokenOf(team, name, role) });
  for (const repo of ['lib', 'api', 'web']) {
    if (from) box.git('.', 'clone', '-q', from.path(repo), repo);
    else box.initRepos(repo);
  }
  return box;
}
