/** A gate that prints its repository's `coverage.txt`, and measures the number in it. */
export const COVERAGE_GATE = {
  id: 'unit',
  per_repo: 'cat coverage.txt',
  measures: [{ id: 'cov', title: 'Coverage', pattern: 'covered: ([\\d.]+)%', unit: '%', better: 'higher' }],
};

/** A commit of a task after which that gate gives this value, or with null no number. */
export const commitCoverage = (box, repo, task, value) =>
  box.commit(repo, `${task} Change it`, { 'coverage.txt': value === null ? 'no report\n' : `covered: ${value}%\n` });
