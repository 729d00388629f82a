// Its published types bring in those of all of npm.
declare module '@npmcli/map-workspaces' {
  export default function mapWorkspaces(options: { cwd: string; pkg: object }): Promise<Map<string, string>>;
}
