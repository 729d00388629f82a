import { quote } from 'shlex';
import * as z from 'zod';
import type { Knowledge } from '@/lib/engine/knowledge';
import {
  ASK,
  type Catalog,
  DEFAULT_PROFILE,
  declarationOf,
  type Profile,
  readCatalog,
  requireToggle,
  type Toggle,
} from '@/lib/engine/packs/toggles';
import type { Workspace } from '@/lib/engine/workspace/workspace';
import type { Variables } from '@/lib/system/environment';
import { DeckError } from '@/lib/system/errors';
import { unknownName } from '@/lib/system/nearest';
import { type Problem, sourceSchema } from '@/lib/system/problems';
import { isSecretName, MASK } from '@/lib/system/secrets';
import { readYaml, type YamlFile } from '@/lib/system/yaml-read';
import {
  type Choices,
  choiceAt,
  choicesFile,
  type FileLayer,
  layerLabel,
  parseChoices,
  strayChoices,
  taskLayer,
  workspaceLayer,
} from './choices';
import { canonical, isFreeText, valueProblem } from './values';

/** Strongest first. */
export const LAYERS = ['task', 'environment', 'repo', 'scope', 'workspace', 'profile', 'catalog'] as const;

/** A value that one layer holds. */
export const settingSchema = z.object({
  value: z.string(),
  layer: z.enum(LAYERS),
  /** The layer in words, such as `repo ledger`. */
  source: z.string(),
  /** From the team's choices, and not from this machine's. */
  team: z.boolean(),
  reason: z.string().nullable(),
  at: sourceSchema.nullable(),
});
export type Setting = z.infer<typeof settingSchema>;

/** Whether deck or a gate acts on a toggle. Null where that is unknown, as in a record from before it was kept. */
export const enforcedSchema = z.boolean().nullable().default(null);

/** Whose choices count. */
export interface ToggleContext {
  /** Whose task files apply, strongest first: a task, then the session. */
  tasks: readonly string[];
  /** The environment layer. */
  vars: Variables;
  /** Leaves out this machine's choices. */
  teamOnly?: boolean;
  /** Choices that another machine made, as its run recorded them. They stand in for files that are not here. */
  recorded?: readonly SettingInForce[];
  /** Choices that were saved on the team server. They outrank this machine's own. */
  fromServer?: ToggleContext['recorded'];
  /** What leads chose for the task. Only the policy reads it, so no file, variable or flag takes it away. */
  leadChoices?: readonly LeadChoice[] | undefined;
  /** Tries a profile in place of the active one. */
  profile?: string | undefined;
  /** Tries this text in place of the choices file of its name. */
  draft?: YamlFile | undefined;
}

export const TEAM: ToggleContext = { tasks: [], vars: {}, teamOnly: true };

export const environmentName = (id: string): string => `DECK_${id.toUpperCase()}`;

/** The caller's own context, with a task's choices above the session's. */
export function toggleContextOf(knowledge: Knowledge, task?: string, session = knowledge.session): ToggleContext {
  return { tasks: [...new Set([task ?? session, session])], vars: knowledge.env.vars };
}

/** Resolves toggles through the seven layers. `repo` is the repository whose layer applies, if any. */
export class Toggles {
  readonly catalog: Catalog;
  readonly workspace: Workspace;
  private readonly files = new Map<string, Choices>();
  private withOwnLayer: Set<string> | undefined;
  private readonly resolved = new Map<string, Setting | null>();

  constructor(
    readonly knowledge: Knowledge,
    readonly toggleContext: ToggleContext,
  ) {
    this.workspace = knowledge.workspace;
    this.catalog = knowledge.part(readCatalog);
  }

  /** The same toggles as the team's files alone decide them. */
  asTeam(): Toggles {
    return new Toggles(this.knowledge, TEAM);
  }

  /** The command that records a value for this context's task. */
  commandToSet(id: string, value: string): string {
    const [task, session] = this.toggleContext.tasks;
    return `deck toggle set ${id} ${value}${task && session ? ` --task ${quote(task)}` : ''}`;
  }

  /** The winner, or null when no layer has a value. */
  find(id: string, repo: string | null): Setting | null {
    if (repo !== null && !this.hasOwnLayer(repo)) return this.find(id, null);
    const key = `${id} ${repo ?? ''}`;
    if (!this.resolved.has(key)) this.resolved.set(key, this.withOnlyTarget(id, this.stack(id, repo)[0] ?? null));
    return this.resolved.get(key) ?? null;
  }

  get(id: string, repo: string | null): Setting {
    const setting = this.find(id, repo);
    if (setting) return setting;
    const { source } = declarationOf(requireToggle(this.catalog, id));
    throw new DeckError(
      'not_found',
      `${id} has no value and no default.`,
      `Run "deck toggle set ${id} VALUE".`,
      source,
    );
  }

  /** Every layer's value, strongest first. */
  stack(id: string, repo: string | null): Setting[] {
    const toggle = requireToggle(this.catalog, id);
    const isProfile = id === 'profile';
    const fileLayers = this.fileLayers(isProfile ? null : repo).filter(({ team }) => team || !toggle.team_only);
    const chosen = fileLayers.flatMap((fileLayer) => this.chosenAt(fileLayer, id));
    const name = environmentName(id);
    const fromEnvironment = isProfile || toggle.team_only ? undefined : this.toggleContext.vars[name];
    const settings = [
      ...chosen.filter(({ layer }) => layer === 'task'),
      ...(fromEnvironment ? [unexplained(fromEnvironment, 'environment', `$${name}`, null)] : []),
      ...chosen.filter(({ layer }) => layer !== 'task'),
      ...(isProfile || toggle.team_only ? [] : this.fromProfile(id)),
      ...fromCatalog(toggle),
    ];
    return settings.map((setting) => ({ ...setting, value: canonical(toggle, setting.value) }));
  }

  /** The layers that are files, strongest first. Within a layer, this machine comes before the team. */
  fileLayers(repo: string | null): FileLayer[] {
    const scope = this.workspace.activeScope?.name;
    const owners = this.toggleContext.teamOnly ? [true] : [false, true];
    return [
      ...this.toggleContext.tasks.map(taskLayer),
      ...(repo === null ? [] : owners.map((team): FileLayer => ({ layer: 'repo', name: repo, team }))),
      ...(scope === undefined ? [] : owners.map((team): FileLayer => ({ layer: 'scope', name: scope, team }))),
      ...owners.map(workspaceLayer),
    ];
  }

  choices(fileLayer: FileLayer): Choices {
    const key = fileLayer.layer === 'task' ? `task ${fileLayer.name}` : String(fileLayer.team);
    const known = this.files.get(key);
    if (known) return known;
    const file = choicesFile(this.workspace, fileLayer);
    const { draft } = this.toggleContext;
    const choices = parseChoices(
      draft?.file === file ? draft : this.knowledge.read(() => readYaml(file)),
      this.knowledge.warnings,
    );
    this.knowledge.warnings.push(...strayChoices(choices, [...this.catalog.toggles.keys()], this.workspace));
    this.files.set(key, choices);
    return choices;
  }

  get profile(): Profile {
    const chosen = this.toggleContext.profile ? null : this.find('profile', null);
    const name = this.toggleContext.profile ?? (chosen && chosen.value !== ASK ? chosen.value : DEFAULT_PROFILE);
    const profile = this.catalog.profiles.get(name);
    if (!profile) throw unknownName('profile', name, this.catalog.profiles.keys(), chosen?.at ?? undefined);
    return profile;
  }

  /** A setting as it may be shown or stored. */
  masked<T extends Setting | null>(id: string, setting: T): T {
    return setting && isSecretSetting(requireToggle(this.catalog, id), setting) ? { ...setting, value: MASK } : setting;
  }

  /** Why a setting's value is not one that its toggle allows. Files and the environment can hold anything. */
  problemWith(id: string, setting: Setting): Problem | null {
    const problem = valueProblem(requireToggle(this.catalog, id), setting.value, this.catalog, this.workspace);
    if (!problem) return null;
    return {
      message: `${problem.message} It comes from ${setting.source}.`,
      next: problem.next,
      source: setting.at ?? undefined,
    };
  }

  /** Whether a toggle has one of the wanted values, as `when` and `depends_on` ask. */
  matches(id: string, wanted: readonly string[], repo: string | null): boolean {
    const toggle = requireToggle(this.catalog, id);
    return wanted.some((value) => canonical(toggle, value) === this.find(id, repo)?.value);
  }

  /** Whether anything was chosen for this repository alone. For most nothing is, and they share every answer. */
  hasOwnLayer(repo: string): boolean {
    this.withOwnLayer ??= new Set([
      ...this.fileLayers(repo).flatMap((fileLayer) =>
        fileLayer.layer === 'repo' ? Object.keys(this.choices(fileLayer).data.repos) : [],
      ),
      ...[...(this.toggleContext.recorded ?? []), ...(this.toggleContext.fromServer ?? [])].flatMap(
        (each) => each.repo ?? [],
      ),
    ]);
    return this.withOwnLayer.has(repo);
  }

  private chosenAt(fileLayer: FileLayer, id: string): Setting[] {
    const sent = recordedAt(this.toggleContext.fromServer, fileLayer, id);
    if (sent.length > 0) return sent;
    const choices = this.choices(fileLayer);
    const { value, reason, valueKeys } = choiceAt(choices, fileLayer, id);
    if (value === undefined) return recordedAt(this.toggleContext.recorded, fileLayer, id);
    const at = choices.yaml.sourceOf(valueKeys);
    return [
      {
        value,
        layer: fileLayer.layer,
        source: layerLabel(fileLayer),
        team: fileLayer.team,
        reason: reason?.trim() || null,
        at,
      },
    ];
  }

  private fromProfile(id: string): Setting[] {
    const { name, values, yaml } = this.profile;
    const value = Object.hasOwn(values, id) ? values[id] : undefined;
    if (value === undefined) return [];
    return [unexplained(value, 'profile', `profile ${name}`, yaml.sourceOf(['profiles', name, 'values', id]))];
  }

  /** With one declared target there is nothing to ask. */
  private withOnlyTarget(id: string, setting: Setting | null): Setting | null {
    const [only, second] = this.workspace.targets;
    if (setting?.value !== ASK || !only || second) return setting;
    if (this.catalog.toggles.get(id)?.values_from !== 'workspace.targets') return setting;
    return { ...setting, value: only.host, source: `${setting.source}, the only target` };
  }
}

function recordedAt(settings: ToggleContext['recorded'], fileLayer: FileLayer, id: string): Setting[] {
  const found = settings?.find(
    (each) => each.id === id && each.source === layerLabel(fileLayer) && each.layer === fileLayer.layer,
  );
  if (!found || fileLayer.team) return [];
  const { value, layer, source, reason } = found;
  return [{ value, layer, source, team: false, reason, at: null }];
}

function fromCatalog(toggle: Toggle): Setting[] {
  if (toggle.default === undefined) return [];
  const { pack, source } = declarationOf(toggle, 'default');
  return [unexplained(toggle.default, 'catalog', `catalog default (${pack})`, source)];
}

function unexplained(value: string, layer: Setting['layer'], source: string, at: Setting['at']): Setting {
  return { value, layer, source, team: false, reason: null, at };
}

/** Somebody chose it: it comes from neither a default nor a profile. */
export const isChosen = ({ layer }: Setting): boolean => layer !== 'profile' && layer !== 'catalog';

/** Free text from a variable with a secret's name, such as `DECK_REGISTRY_TOKEN`. It is never recorded. */
export function isSecretSetting(toggle: Toggle, { layer }: Setting): boolean {
  return layer === 'environment' && isFreeText(toggle) && isSecretName(toggle.id);
}

export type SettingInForce = Setting & { id: string; repo: string | null };

/** Every toggle's value, then the values that the given repositories have of their own. Fit to be recorded. */
export function togglesInForce(toggles: Toggles, repos: readonly string[]): SettingInForce[] {
  const own = repos.filter((repo) => toggles.hasOwnLayer(repo));
  return [...toggles.catalog.toggles.values()].flatMap((toggle) =>
    [null, ...own].flatMap((repo) => {
      const setting = toggles.find(toggle.id, repo);
      if (!setting || (repo !== null && setting.layer !== 'repo')) return [];
      return [{ ...toggles.masked(toggle.id, setting), id: toggle.id, repo }];
    }),
  );
}

/** What a lead chose for a task. It is kept in the records, and is part of that task's policy. */
export const leadChoiceSchema = z.object({
  id: z.string(),
  value: z.string(),
  reason: z.string().nullable(),
  actor: z.string(),
});
export type LeadChoice = z.infer<typeof leadChoiceSchema>;
