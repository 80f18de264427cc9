import type { Client } from 'crewmesh'
import { prose } from './prose.ts'

export interface Ways {
  client: Client
  /** Runs `crewmesh`. */
  command(...args: string[]): unknown
  /** Calls a tool of `crewmesh mcp`. */
  tool(name: string, input?: Record<string, unknown>): Promise<unknown>
  /** Opens `crewmesh dashboard`, until it shows this text. */
  dashboard(text: string): Promise<void>
}

export interface Feature {
  /** How many a crew usually has. */
  usual: number
  /** Makes one more, and gives its id. */
  add(): Promise<string>
  /** What is timed, by label. Each is given the id of one of the latest. */
  uses: Record<string, (id: string) => unknown>
}

export function featuresOf({ client, command, tool, dashboard }: Ways): Record<string, Feature> {
  const idOf = async (made: Promise<{ id: string }>) => (await made).id
  let paths = 0
  const newPath = () => `src/part-${paths++}/*.ts`
  const plan = () =>
    JSON.stringify({
      units: [1, 2, 3, 4, 5].map((number) => ({
        name: `unit-${number}`,
        task: prose(20),
        files: [newPath()],
      })),
    })
  const latest = { limit: 10 }
  const firstPost = () => client.message({ to: '#general', text: prose(30) })

  return {
    // Nobody can triage them, so they stay open.
    'open tasks': {
      usual: 10,
      add: () => idOf(client.taskNew({ text: prose(30) })),
      uses: {
        'new, library': () => client.taskNew({ text: prose(30) }),
        'hold, library': (id) => client.taskHold({ id }),
        'list, library': () => client.taskList(latest),
        'show, CLI': (id) => command('task', 'show', id),
        'list, MCP': () => tool('task', { action: 'list' }),
      },
    },
    'open plans': {
      usual: 10,
      add: () => idOf(client.planRun({ content: plan() })),
      uses: {
        'cancel, library': (id) => client.planCancel({ id }),
        'list, CLI': () => command('plan', 'list', '--limit', '10'),
        'run, MCP': () => tool('plan', { action: 'run', content: plan() }),
      },
    },
    'pairs of claims': {
      usual: 15,
      // Of two holders, since one's own claims are never compared.
      add: async () => {
        await tool('claim', { action: 'take', paths: [newPath()] })
        return idOf(client.claim({ paths: [newPath()] }))
      },
      uses: {
        'release, library': (id) => client.claimRelease({ paths: [id] }),
        'take, CLI': () => command('claim', newPath()),
        'take, MCP': () => tool('claim', { action: 'take', paths: [newPath()] }),
      },
    },
    threads: {
      usual: 100,
      add: async () => {
        const { id } = await firstPost()
        await Promise.all([1, 2, 3].map(() => client.message({ to: '#general', reply: id, text: prose(30) })))
        return id
      },
      uses: {
        'reply, library': (reply) => client.message({ to: '#general', reply, text: prose(30) }),
        'list, library': () => client.threadList(latest),
        'show, CLI': (id) => command('thread', 'show', id),
        'list, MCP': () => tool('thread', { action: 'list' }),
      },
    },
    'kb entries': {
      usual: 1000,
      add: () => idOf(client.memoryAdd({ persona: 'all', text: prose(25) })),
      uses: {
        'edit and search, library': async (id) => {
          await client.memoryEdit({ id, text: prose(25) })
          await client.memorySearch({ persona: 'all', query: prose(4) })
        },
        'import of one, library': () => client.memoryImport({ persona: 'all', content: prose(25) }),
        'search, CLI': () => command('kb', 'search', prose(4), '--json', '--limit', '10'),
        'remember, MCP': () => tool('remember', { text: prose(12), scope: 'crew' }),
        'recall, MCP': () => tool('recall', { query: prose(4) }),
      },
    },
    // On top of all the tasks and plans above. Their host is busy, so they stay open.
    'waiting summonses': {
      usual: 10,
      add: () => idOf(client.summon({ persona: 'sloth', task: prose(10), code: false })),
      uses: {
        'overview, library': async () => {
          for await (const _ of client.followOverview()) break
        },
        'opening the dashboard': () => dashboard('NEEDS YOU'),
      },
    },
    redactions: {
      usual: 10,
      add: async () => {
        await client.redact({ id: (await firstPost()).id })
        return idOf(firstPost())
      },
      uses: {
        'redact, library': (id) => client.redact({ id }),
        'redact, CLI': (id) => command('redact', id),
      },
    },
  }
}
