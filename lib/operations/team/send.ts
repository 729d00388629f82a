import { setTimeout as sleep } from 'node:timers/promises';
import type { Team } from '@/lib/services/team';
import { callServer, isUnreachable } from '@/lib/services/team-client';
import { LIMITS } from '@/lib/system/limits';

/** After a failure, so that one command does not wait for a silent server at every call. */
const REST_MS = 1000;

interface Manner {
  /** Doing it twice changes nothing. */
  repeatable: boolean;
  /** Something waits for the answer. In CI such a call outlasts a restart of the server. */
  awaited: boolean;
}

export async function send(
  team: Team,
  name: string,
  request: Parameters<typeof callServer>[2],
  { repeatable, awaited }: Manner,
): ReturnType<typeof callServer> {
  const deadline = Date.now() + LIMITS.teamPatienceSeconds * 1000;
  const isPatient = team.isCi && awaited && !team.gaveUp;
  if (!isPatient && team.failure && Date.now() - team.failure.at < REST_MS) throw team.failure.error;
  for (;;) {
    try {
      const reply = await callServer(team, name, request);
      Object.assign(team, { failure: undefined, offline: undefined });
      return reply;
    } catch (error) {
      if (!isUnreachable(error)) throw error;
      team.failure = { error, at: Date.now() };
      team.gaveUp ||= isPatient && Date.now() > deadline;
      if (!isPatient || team.gaveUp || (error.fateUnknown && !repeatable)) throw error;
      await sleep(REST_MS / 2);
    }
  }
}
