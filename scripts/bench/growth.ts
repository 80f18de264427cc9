import { Client as McpClient } from '@modelcontextprotocol/client'
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio'
import { connect } from 'crewmesh'
import { bin, runCommand, withCrew } from './crew.ts'
import { dashboardShowing } from './dashboard.ts'
import { type Feature, featuresOf } from './features.ts'
import { type Figures, medianMs, overlapped } from './measure.ts'
import { makeRepository } from './summons.ts'

const samples = 5

async function timeUses({ uses }: Feature, ids: string[]): Promise<Figures> {
  const figures: Figures = {}
  let turn = 0
  for (const [label, use] of Object.entries(uses))
    figures[label] = await medianMs(samples, () => use(ids[turn++ % ids.length] ?? ''))
  return figures
}

/** One station gets the usual number of everything, and then ten times as many. */
export const growth = (): Promise<Figures> =>
  withCrew(async (crew) => {
    const station = await crew.add('a')
    const cwd = makeRepository(crew.folder, 200)
    const client = await connect({ home: station.home, cwd })
    await client.personaAdd({ name: 'forge', role: 'engineer', run: 'true' })
    await client.personaAdd({ name: 'sloth', role: 'sleeper', run: 'sleep 600' })
    const window = new McpClient({ name: 'bench', version: '1' })
    const args = [bin, '--home', station.home, 'mcp']
    await window.connect(new StdioClientTransport({ command: process.execPath, args, cwd }))
    const features = Object.entries(
      featuresOf({
        client,
        command: (...args) => runCommand(station, args, cwd),
        dashboard: (text) => dashboardShowing(station, text),
        async tool(name, input = {}) {
          const { isError, content } = await window.callTool({ name, arguments: input })
          if (isError) throw new Error(`${name} failed: ${JSON.stringify(content)}`)
        },
      }),
    )
    const growAndTime = async (times: number) => {
      const figures = []
      for (const [, feature] of features) {
        const ids: string[] = []
        await overlapped(feature.usual * times, 4, async () => ids.push(await feature.add()))
        figures.push(await timeUses(feature, ids))
      }
      return figures
    }

    try {
      const [small, large] = [await growAndTime(1), await growAndTime(9)]
      return Object.fromEntries(
        features.flatMap(([name, { usual }], index) =>
          Object.entries(large[index] ?? {}).flatMap(([use, ms]) => [
            [`${(usual * 10).toLocaleString('en')} ${name}: ${use}, ms`, ms],
            [`ten times the ${name}: ${use}, times as long`, ms / (small[index]?.[use] ?? Number.NaN)],
          ]),
        ),
      )
    } finally {
      await window.close()
    }
  })
