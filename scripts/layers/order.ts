// The order of imports. After a change, run `npm run generate`, which turns it into rules.json for Biome.

/** The folders of `src/`, each with those that it may import. */
export const layers: Record<string, string[]> = {
  base: [],
  log: ['base'],
  mesh: ['log', 'base'],
  host: ['log', 'base'],
  crew: ['log', 'base'],
  station: ['crew', 'host', 'mesh', 'log', 'base'],
  // Of the station and the layers below it, the client may import only types.
  client: ['station', 'crew', 'host', 'mesh', 'log', 'base'],
  output: ['client', 'base'],
  mcp: ['client', 'base'],
  dashboard: ['output', 'client', 'base'],
  cli: ['mcp', 'dashboard', 'output', 'client', 'base'],
}

/** The folders of `src/crew/` and `src/station/`. Each may import only from those before it. */
export const features = [
  'kernel',
  'members',
  'projects',
  'personas',
  'reports',
  'assignments',
  'threads',
  'mail',
  'memory',
  'hosting',
  'claims',
  'workflow',
  'verdicts',
  'approvals',
  'history',
  'retention',
  'overview',
  'agent-tools',
  'server',
]
