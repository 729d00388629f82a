export const PYTHON_QUESTION = {
  id: '20260302-101500-round-half-up',
  status: 'open',
  question: 'Round half up?',
  options: [],
  asked_at: '2026-03-02T10:15:00',
  asked_in: 'default',
  task: null,
};

/** A state folder as the Python deck left it: T-1 passed lint and unit in web. It was written under another path. */
export function pythonState({ level = 'build' } = {}) {
  const gate = (id, from_level) => {
    const log = `/old/shop/.deck/gates/logs/T-1/${id}-web.log`;
    const run = { repo: 'web', command: 'true', status: 'passed', exit: 0, seconds: 0.4, log, tail: '', measured: [] };
    return {
      id,
      title: id,
      from_level,
      status: 'passed',
      reason: null,
      pack: 'all/default',
      runs: [run],
      measured: [],
    };
  };
  const covered = { scope: null, covered_repos: ['web'], scope_repos: null, registry_repos: ['web'] };
  const gates = [gate('lint', 'static'), gate('unit', 'build')];
  const sample = (at, value) =>
    `${JSON.stringify({ at, task: 'T-1', level, gate: 'unit', metric: 'cov', repo: 'web', value, unit: '%', better: 'higher' })}\n`;
  return {
    '.deck/gates/T-1.json': JSON.stringify({ task: 'T-1', level, ...covered, finished: '2026-03-02T10:15:00', gates }),
    '.deck/gates/logs/T-1/lint-web.log': 'lint is content\n',
    '.deck/metrics/unit.cov@web.jsonl': sample('2026-03-01T10:15:00', 91.5) + sample('2026-03-02T10:15:00', 92),
    [`.deck/consultations/${PYTHON_QUESTION.id}.json`]: JSON.stringify(PYTHON_QUESTION),
  };
}
