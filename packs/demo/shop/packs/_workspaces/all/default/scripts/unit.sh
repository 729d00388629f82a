# Runs a repository's tests. People read the output, and deck the two reports.
exec node --experimental-test-coverage \
  --test-reporter=../packs/_workspaces/all/default/scripts/report.mjs --test-reporter-destination=stdout \
  --test-reporter=tap --test-reporter-destination=tests.tap \
  --test-reporter=lcov --test-reporter-destination=lcov.info \
  test.mjs
