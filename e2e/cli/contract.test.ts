// The commands, flags and JSON keys that scripts of the Python deck rely on. Nothing may ever leave these lists.
import pMap from 'p-map';
import { expect, test } from 'vitest';
import { AGENT_SHOP, agentShop } from '@/e2e/support/agent-shop';
import { everyCommand, faultIn, pathOf } from '@/e2e/support/commands';
import { sandbox } from '@/e2e/support/fixtures';

const DRAFTING = '--budget --timeout --show-prompt --yes';
const FLAGS = {
  root: '',
  info: '--json',
  repos: '--verbose --downstream-only --buildable-only',
  path: '',
  get: '',
  paths: '--json',
  targets: '--json',
  impact: '--json',
  order: '',
  packs: '--repo --json',
  scopes: '--json',
  scope: '--json',
  'scope new': '--title --force',
  'scope add-repos': '--title',
  'scope select': '--force',
  setup: '--root --packs-root --create-packs --workspace --repos --force --dry-run',
  init: '--force --from',
  import: '--write',
  'toggle list': '--repo --session --stage --group --json',
  'toggle get': '--repo --session',
  'toggle explain': '',
  'toggle set': '--at --why',
  'toggle unset': '--at',
  'toggle profile': '--at',
  'toggle ask-plan': '--stage --files',
  'toggle validate': '--strict',
  mount: '--task --repos --no-expand --brief --dry-run',
  save: '--task --dry-run',
  unmount: '--task --session --all',
  hold: '',
  mounts: '--json',
  'pack new': '--dir --description --from-workspace --scope --force',
  'pack list': '--json',
  'pack review': '--json',
  'pack sources': '--vendored --into',
  'pack add': '--into --skills --agents --all --with-hooks --ref --force --yes',
  'pack update': '--into --check --force --timeout --json --yes',
  'pack validate': '',
  'gate list': '--repos --level --json',
  'gate run': '--task --repos --level --only --keep-going --dry-run',
  'gate report': '--task --json',
  'metrics list': '--json',
  'metrics show': '--repo --limit --json',
  'board list': '--json',
  'board show': '--json',
  'board plan': '--parallelism --json',
  'board why': '',
  'board ask-plan': '--stage --json',
  'board claim': '--force --yes',
  'board done': '--accept --force --yes',
  'board new': '--repos --id --ext --body --to --exclusive --yes',
  'board template': '',
  'board whoami': '',
  bundle: '--task --since --markdown --write --pr --open-pr --repo --yes --json',
  cost: '--task --since --until --session --all-sessions --any-project --json',
  'ask new': '--task --context --options --json',
  'ask list': '--resolved --all --json',
  'ask show': '--json',
  'ask resolve': '--who',
  'ask publish': '--into',
  'ask fold':
    '--as --into --title --again --paths --text --command --from-level --gate-id --values --impact --group --default --header',
  'propose impacts': `--repos ${DRAFTING}`,
  'propose toggle': DRAFTING,
  'propose pack': `--no-neighbours ${DRAFTING}`,
  'propose lessons': `--session ${DRAFTING}`,
  'propose apply': '--into --confidence --yes',
  doctor: '--net',
  console: '-c --command',
  ui: '--width --popup --no-agent --agent-cmd --session --detach --dry-run',
  statusline: '--settings --demo --no-color',
};

test('all 70 commands exist, with their flags', () => {
  expect(Object.keys(FLAGS)).toHaveLength(70);
  expect(everyCommand().map(pathOf)).toEqual(expect.arrayContaining(Object.keys(FLAGS).map((name) => `deck ${name}`)));
  const lines = Object.entries(FLAGS).flatMap(([name, flags]) =>
    flags.split(' ').map((flag) => `deck ${name} ${flag}`),
  );
  expect([...lines, 'deck --version', 'deck --scope a repos'].flatMap((line) => faultIn(line) ?? [])).toEqual([]);
});

const SCOPE = 'name title repos declared board own_board lives_in reaches_outside coupled_outside active';
const TASK =
  'id title repos exclusive target status assignee labels url ext_provider ext_id decides as_a so_that acceptance accepted notes';
const ASKED = 'id status question task context options asked_at asked_in asked_by answer answered_at answered_by';
const QUESTION = 'id risk header question multiSelect options{value label description}';
const TREND = 'trend{samples first last delta direction judgement better unit text}';
const MEASURED = 'measured{gate metric key title repo value reason unit better}';
const DECIDED = '{id value source reason why_missing}';
const TAKEN = '{key repo title value unit reason gate_status trend}';
const PACK = 'name path scope toggles gates rules skills agents plugin markers';

/** `a{b c}` is an object, or each of a list that must not be empty. `*` is every key of a map. */
const KEYS = {
  info: 'root source descriptor repos scope scopes targets packs_roots packs',
  paths: 'sdk',
  targets: 'host role alias',
  'impact schema': 'repo impacted order coupled scope outside_scope build_targets downstream',
  packs: `packs{${PACK} bound_to requires} overlaid{kind id packs} collisions dormant{${PACK}} problems`,
  scopes: `active scopes{${SCOPE}} problems`,
  'scope sales': `${SCOPE} posture`,
  'toggle list': 'workspace repo scope profile toggles{id group title value source reason risk origin}',
  'toggle ask-plan --stage deliver': `stage repo scope profile budget questions{${QUESTION}} assumed{id value reason}`,
  mounts:
    'task session created pid holders repos mounted entries{kind repo path source mode hash source_hash pack} blocked _path',
  'pack review':
    'packs{pack path scope rules skills toggles gates always_on_chars findings} gate_history{*{runs caught skipped}}',
  'pack update --into packs/_repos/orders':
    'pack applied artifacts{path source ref state meaning taken_commit source_commit applied why}',
  'gate list': 'level repos gates{id _pack only_repos from_level status reason repos}',
  'gate report --task SHOP-4': `task level scope covered_repos scope_repos registry_repos finished gates{id title from_level status reason pack ${MEASURED} runs{repo command status exit seconds log tail ${MEASURED}}}`,
  'metrics list': `store refusal declared{gate id key title pattern unit better pack} series{key repo title declared file ${TREND}}`,
  'metrics show unit.coverage': `key repo file samples{at task level gate metric repo value unit better} ${TREND}`,
  'board list': `tasks{${TASK}} problems`,
  'board show SHOP-4': TASK,
  'board plan': `workspace parallelism skipped cautions pending_decisions{${QUESTION} stage blocks} owned_decisions{id task} groups{index parallel tasks{id title status assignee repos reaches order target exclusive held_from}}`,
  'board ask-plan': `stage questions{${QUESTION} stage blocks} problems`,
  'bundle --task SHOP-4': `task{id title status on_board from_cache labels assignee url as_a so_that acceptance accepted}
    change{named reached touched untouched basis exact requirement_link trailer
      repos{schema{commits{sha short author change subject files added removed} deliveries{id named subject commits} files added removed git branch dirty dirty_paths unpushed}}}
    verification{evidence level configured_level stopped_at no_gates skipped_rungs inapplicable_rungs scope covered_repos scope_repos
      registry_repos ladder not_reached finished gates{id title status reason pack} summary failed}
    measurements{store where refusal taken${TAKEN} worse} decisions{recorded${DECIDED} owned${DECIDED}} questions{id status question answer}
    hygiene{mounted manifest dirty unpushed} sources{what where} problems verdict{ready blockers{why fix} qualifiers}`,
  cost: `window price_source claude_code models{*{messages input output cache_write_5m cache_write_1h cache_read usd}}
    total{usd input output cache_read cache_write messages priced}`,
  'ask new Why? --task SHOP-5': ASKED,
  'ask list': `${ASKED} _origin _path`,
  'ask show gifts': `${ASKED} _origin _path`,
};

/** The keys of a list that a value lacks. It reads `tokens` up to the closing brace. */
function lacking(values, tokens, at) {
  const objects = values.flat();
  const faults = objects.length === 0 ? [`${at} is empty`] : [];
  for (let key = tokens.shift(); key !== undefined && key !== '}'; key = tokens.shift()) {
    if (key !== '*' && objects.some((each) => each?.[key] === undefined)) faults.push(`${at}.${key}`);
    const inner = objects.flatMap((each) => (key === '*' ? Object.values(each) : [each?.[key] ?? []]));
    if (tokens[0] === '{' && tokens.shift()) faults.push(...lacking(inner, tokens, `${at}.${key}`));
  }
  return faults;
}

test('each prints its JSON keys', async () => {
  const box = agentShop(sandbox());
  const reply = { id: 'm1', model: 'claude-opus-5', usage: { input_tokens: 4, output_tokens: 90 } };
  const line = { type: 'assistant', timestamp: new Date().toISOString(), cwd: box.root, message: reply };
  box.write({
    '.deck/workspace.yaml': `${AGENT_SHOP['.deck/workspace.yaml']}paths: { sdk: sdk }\ntargets: [{ host: a.invalid, role: test, alias: a }]\nscopes: { sales: { repos: [orders] } }\n`,
    '.deck/toggles.yaml': 'values: { question_budget: 1, doc_sync: ask, changelog: ask, push_policy: ask }\n',
    'packs/board.yaml': AGENT_SHOP['packs/board.yaml'].replace(
      'repos: [schema]',
      'repos: [schema], decides: [push_policy]',
    ),
    'packs/_workspaces/all/sales/config/gates.yaml': '',
    'packs/_repos/orders/config/gates.yaml': 'gates: [{ id: unit, overrides: true, timeout: 60 }]\n',
    '../upstream/skills/tidy/SKILL.md': '---\ndescription: Tidy\n---\n',
    [`../home/.claude/projects/${box.root.replace(/[^a-z0-9]/gi, '-')}/s1.jsonl`]: JSON.stringify(line),
  });
  box.initRepos('../upstream');
  box.commit('schema', 'SHOP-4 Add a note', { 'note.txt': '' });
  const vendor = `pack add file://${box.path('../upstream')} --into packs/_repos/orders --all --yes`;
  for (const step of [
    vendor,
    'gate run --task SHOP-4',
    'gate run --task SHOP-4',
    'mount --task SHOP-4',
    'ask new Gifts --task SHOP-4',
  ])
    expect(await box.deck(step), step).toMatchObject({ code: 0 });

  const check = async ([command, keys]) => {
    const printed = command.startsWith('toggle ask-plan')
      ? JSON.parse((await box.deck(command)).stdout)
      : await box.json(command);
    return lacking([printed], keys.match(/[{}*]|\w+/g), command);
  };
  expect(await check(['info', 'root none repos{name}'])).toEqual(['info.none', 'info.repos.name']);
  expect((await pMap(Object.entries(KEYS), check, { concurrency: 2 })).flat()).toEqual([]);
  expect(await box.json('pack list')).toContain(box.path('packs/_repos/orders'));
});
