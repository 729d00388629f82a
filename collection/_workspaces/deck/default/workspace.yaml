# deck's own workspace. In a fresh clone: deck init --packs-root collection
# The units are the layers, and an edge points from a layer to those that import it.
# A file in no unit, such as package.json or e2e/support, is an input of them all.
version: 1
repos:
  system: { path: lib/system, role: "Errors, git, processes and safe file edits", impacts: [engine, db] }
  packs: { path: packs, role: "The packs that ship with deck", impacts: [engine] }
  engine:
    { path: lib/engine, role: "Workspace, graph, toggles, gates and bundles", impacts: [db, services, operations] }
  db: { path: db, role: "Schema, migrations and queries", impacts: [operations] }
  services: { path: lib/services, role: Trackers and GitHub, impacts: [operations] }
  operations: { path: lib/operations, role: One file for each use case, impacts: [server, text] }
  text: { path: lib/text, role: What several surfaces print, impacts: [mcp, cli, components] }
  mcp: { path: lib/mcp, role: The MCP tools, impacts: [cli, web] }
  server: { path: lib/server, role: "Sign-in, HTTP and live events", impacts: [cli, components, web] }
  cli: { path: lib/cli, role: The commands, impacts: [cli-tests, browser-tests], couples: [docs] }
  components: { path: components, role: The visual system and each subject's parts, impacts: [web] }
  web: { path: app, role: Pages and API routes, impacts: [cli-tests, browser-tests], couples: [docs] }
  docs: { path: docs, role: The manual }
  cli-tests: { path: e2e/cli, role: Black-box tests of the built command, downstream: true }
  browser-tests: { path: e2e/web, role: The production build in Chromium, downstream: true }
scopes:
  dashboard: { title: The dashboard, repos: [server, components, web] }
