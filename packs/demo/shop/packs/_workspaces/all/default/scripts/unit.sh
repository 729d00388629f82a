# Runs a repository's tests. deck gets their names by itself, and reads the coverage from lcov.info.
exec node --experimental-test-coverage \
  --test-reporter=../packs/_workspaces/all/default/scripts/report.mjs --test-reporter-destination=stdout \
  --test-reporter=lcov --test-reporter-destination=lcov.info \
  test.mjs
