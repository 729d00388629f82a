import type { Db } from '@/db/open';
import type { EditOutcome } from '@/lib/engine/hosting/clone-state';
import { Knowledge } from '@/lib/engine/knowledge';
import { findTeam, type Team } from '@/lib/services/team';
import type { Environment } from '@/lib/system/environment';
import type { Actor } from './roles';

/** Who is calling, from where. Make one for each request or command: it remembers the files it has read. */
export interface Context {
  readonly env: Environment;
  readonly actor: Actor;
  readonly knowledge: Knowledge;
  /** Opens the database on first use, so that commands which need no records never load it. */
  records(): Promise<Db>;
  /** The team server, where `call` sends what needs records. Null when this machine keeps its own. */
  team(): Team | null;
  /** The call came from another machine, through the API. */
  readonly remote?: boolean;
  /** A task that the caller's own session or checkouts know, which a team server cannot see. */
  readonly taskAtHand?: string | undefined;
  /** The session that a remote caller claims tasks in. */
  readonly claimant?: string | undefined;
  /** On a team server: hears what became of a call's edit of the collection. */
  readonly onEdit?: ((edit: EditOutcome) => void) | undefined;
  /** Fires when the caller asks a long operation to stop. */
  readonly signal?: AbortSignal | undefined;
  /** Hears what a long operation is doing. */
  readonly onProgress?: ((progress: Progress) => void) | undefined;
}

export interface Progress {
  /** Names the step across its reports. */
  step: string;
  state: 'note' | 'started' | 'passed' | 'failed' | 'blocked' | 'skipped';
  detail?: string | undefined;
}

export function createContext(env: Environment, actor: Actor): Context {
  const knowledge = new Knowledge(env);
  return {
    env,
    actor,
    knowledge,
    team: () => knowledge.part(findTeam),
    async records() {
      const { openDatabase } = await import('@/db/open');
      return openDatabase(knowledge.location.stateDir);
    },
  };
}

/** The same caller, on this machine's own records. */
export const withoutTeam = (context: Context): Context => ({ ...context, team: () => null });
