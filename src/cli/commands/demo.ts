import type { Commands } from '../command.ts'

export const demoCommands: Commands = {
  demo: {
    summary: 'Watch three stations reject a bug and pass its fix',
    details: 'They run on loopback in a temporary folder, need only Node and git, and leave nothing behind.',
    examples: ['demo'],
    define: (command, cli) => command.action(async () => (await import('../demo/run.ts')).runDemo(cli)),
  },
}
