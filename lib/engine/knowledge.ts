import type { Location } from '@/lib/engine/workspace/selection';
import { cached } from '@/lib/system/cache';
import type { Environment } from '@/lib/system/environment';
import { type Overlay, withOverlay } from '@/lib/system/files';
import type { Problem } from '@/lib/system/problems';
import { Graph } from './graph/graph';
import { locate } from './workspace/location';
import { sessionId } from './workspace/session';
import { loadWorkspace, type Workspace } from './workspace/workspace';

/** What the team wrote down, as one call sees it. Each part is read on first use, so a broken file stops only what needs it. */
export class Knowledge {
  /** Slips found in the files that were read. */
  readonly warnings: Problem[] = [];
  private readonly parts = new Map<unknown, unknown>();
  private readonly views = new Map<string | null, Knowledge>();

  /** `overlay` has another version of some files, such as the one on the collection's base. */
  constructor(
    readonly env: Environment,
    readonly overlay: Overlay | null = null,
  ) {}

  /** Reads a part once for this call. */
  part<T>(load: (knowledge: Knowledge) => T): T {
    if (!this.parts.has(load)) {
      const value = this.read(() => load(this));
      this.parts.set(load, value);
    }
    return this.parts.get(load) as T;
  }

  /** Reads files that belong to no part, in this version. */
  read<T>(work: () => T): T {
    return withOverlay(this.overlay, work);
  }

  get location(): Location {
    return this.part(readLocation);
  }

  get workspace(): Workspace {
    return this.part(readWorkspace);
  }

  get graph(): Graph {
    return this.part(readGraph);
  }

  get session(): string {
    return this.part(readSession);
  }

  /** The same files under another scope, or under none. */
  underScope(scope: string | null): Knowledge {
    if ((this.workspace.activeScope?.name ?? null) === scope) return this;
    const view = this.views.get(scope) ?? new Knowledge({ ...this.env, scope: scope ?? 'default' }, this.overlay);
    this.views.set(scope, view);
    return view;
  }
}

const readLocation = ({ env }: Knowledge): Location => locate(env);
const readWorkspace = (knowledge: Knowledge): Workspace =>
  loadWorkspace(knowledge.env, knowledge.location, knowledge.warnings);
const readGraph = ({ workspace }: Knowledge): Graph =>
  cached('graph', [workspace.descriptor], () => new Graph(workspace.repos.values()));
const readSession = ({ env }: Knowledge): string => sessionId(env);
