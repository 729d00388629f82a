# yaml-language-server: $schema=../../../../../schemas/gates.json
# Gates: commands that pass, with exit code 0, or fail. "deck gate list" shows what would run.
# Indented comments are examples: remove their "# " to use them.
#
#   id                  its name in the whole workspace
#   title               a label
#   from_level          the lowest rung at which it runs: static (the default), build, deploy, behavior
#   per_repo            a bash command, run in each covered repository
#   once                or a bash command, run once in the root
#   only_repos          the repositories that it checks; a repository's pack covers that repository anyway
#   include_downstream  true also covers downstream repositories that a task did not change
#   when                toggles and the values that they must have
#   timeout             seconds for each run; 1800 by default
#   inputs              globs of all the files that it reads; by default, its repository and all that impact it
#                       a list of "!" globs alone takes files out of that default
#   outputs             globs of untracked files that it may write without making results stale
#   measures            numbers to read from its output; the last match counts
#   subagent            true tells an agent that the output is long
#   overrides           true changes the given keys of an earlier gate with this id
#
# Variables: ${repo.name}, ${repo.abspath}, ${repo.KEY}, ${repos.NAME.path}, ${workspace.KEY}, ${toggle.ID},
# ${target.KEY}, ${path.NAME}, ${pack.dir} and ${deck.root}. One value goes in as it is, so quote it.
# A list, such as ${repo.impacts}, goes in as shell-quoted words.
# ${repos.NAME.path} is the folder in which this run has another repository, also in a worktree.
#
# A command stops at its first failing line, and at a failure inside a pipe. Quote one that starts with "!".
version: 1

gates:
  # - id: unit
  #   title: Unit tests
  #   from_level: build
  #   per_repo: make test
  #   when: { unit_tests: [opportunistic, required] }
  #   timeout: 600
  #   outputs: ["coverage/**"]
  #   measures:
  #     - { id: coverage, pattern: 'covered: ([\d.]+)%', unit: "%", better: higher }
