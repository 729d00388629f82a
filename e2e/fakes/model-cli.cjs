// Stands in for the Claude, Codex or Gemini CLI, by the output that each documents. No model is behind it.
const fs = require('node:fs');

const [dir, tool, ...argv] = process.argv.slice(2);
const flag = (name) => (argv.includes(name) ? argv[argv.indexOf(name) + 1] : undefined);
const prompt = fs.readFileSync(0, 'utf8');
const files = ['--policy', '--output-schema'].flatMap((name) =>
  flag(name) ? fs.readFileSync(flag(name), 'utf8') : [],
);
const seen = {
  argv,
  prompt,
  files,
  cwd: process.cwd(),
  inCwd: fs.readdirSync('.'),
  vars: Object.keys(process.env),
  pid: process.pid,
};
fs.appendFileSync(`${dir}/${tool}.jsonl`, `${JSON.stringify(seen)}\n`);
const turn = fs.readFileSync(`${dir}/${tool}.jsonl`, 'utf8').trim().split('\n').length - 1;
const scripted = JSON.parse(fs.readFileSync(`${dir}/script.json`, 'utf8'))[tool][turn];
const { say, error, subtype, usd = 0.02, hang, reads = [], writes = {}, after } = scripted?.does ?? { say: scripted };
const text = typeof say === 'string' ? say : JSON.stringify(say);
const print = (event) => console.log(JSON.stringify(event));

const answer = {
  claude() {
    for (const file_path of flag('--output-format') === 'stream-json' ? reads : [])
      print({ type: 'assistant', message: { content: [{ type: 'tool_use', name: 'Read', input: { file_path } }] } });
    const said = error
      ? { errors: [error] }
      : { result: text, ...(flag('--json-schema') && { structured_output: say }) };
    const usage = { input_tokens: 100, output_tokens: 20, cache_read_input_tokens: 5 };
    const kind = subtype ?? (error ? 'error_during_execution' : 'success');
    print({
      type: 'result',
      subtype: kind,
      is_error: Boolean(error),
      ...said,
      total_cost_usd: usd,
      usage,
      session_id: 's',
    });
  },
  codex() {
    print({ type: 'item.completed', item: { type: 'agent_message', text: 'Let me think.' } });
    if (error) return print({ type: 'turn.failed', error: { message: error } });
    print({ type: 'item.completed', item: { type: 'agent_message', text } });
    print({ type: 'turn.completed', usage: { input_tokens: 200, cached_input_tokens: 0, output_tokens: 30 } });
  },
  gemini() {
    if (error) return console.error(`[ERROR] ${JSON.stringify({ error: { message: error } })}`);
    console.log(
      JSON.stringify(
        { response: text, stats: { models: { m: { tokens: { prompt: 300, candidates: 40 } } } } },
        null,
        2,
      ),
    );
  },
};

for (const [file, content] of Object.entries(writes)) fs.writeFileSync(file, content);
const timer = setInterval(() => {
  if (hang || (after && !fs.existsSync(`${dir}/${after}.jsonl`))) return;
  clearInterval(timer);
  answer[tool]();
  process.exitCode = error ? 1 : 0;
}, 10);
