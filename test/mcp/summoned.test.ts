import { expect, test } from 'vitest'
import { bin, runCli } from '../support/cli.ts'
import { addAgent } from '../support/scripted-agent.ts'
import { bytesOf, TestStation } from '../support/stations.ts'
import { namesOn, openGuest } from './guest.ts'

async function summoned() {
  const station = await new TestStation('buildbox').found()
  const forge = await addAgent(station, { name: 'forge' })
  await station.client.summon({ persona: 'forge', task: 'mend the roof' })
  const { cwd } = await forge.next()
  return { station, cwd, env: forge.processes.at(-1).env }
}

test("a persona's server is that persona, whatever name it is given", async () => {
  const { station, env } = await summoned()
  const guest = await openGuest(station.home, ['--as', 'atlas'], { env })
  expect(await guest.call('roster')).toContain('You are forge@buildbox.')
  const stale = await runCli(['mcp'], { home: station.home, env: { ...env, CREWMESH_TOKEN: 'expired' } })
  expect(stale).toMatchObject({ status: 1, stdout: '' })
  expect(await namesOn(station)).toEqual(['forge'])
})

test('an installed server and its hook stand aside in a summoned agent of any station', async () => {
  const { station, cwd, env } = await summoned()
  const other = await new TestStation('other').found()
  const { CREWMESH_TOKEN: _, ...withoutToken } = env
  for (const place of [{ env }, { env: withoutToken }, { cwd }]) {
    for (const { home } of [station, other]) {
      const guest = await openGuest(home, ['--guest', '--wake-by=hook'], place)
      expect(await guest.toolNames()).toEqual([])
      expect(await guest.call('roster')).toMatch(/^Error: This agent was summoned/)
      expect(await runCli(['mcp', 'wake', '--wait'], { home, ...place })).toMatchObject({
        status: 0,
        stderr: '',
      })
    }
  }
  expect([await namesOn(station), await namesOn(other)]).toEqual([['forge'], []])
})

test('the station knows its own descendant, with no variables and in another folder', async () => {
  const station = await new TestStation('buildbox').found()
  await openGuest(station.home)
  const hello = {
    protocolVersion: '2025-06-18',
    capabilities: {},
    clientInfo: { name: 'test', version: '1' },
  }
  const requests = [{ method: 'initialize', params: hello }, { method: 'tools/list' }]
  const task = requests
    .map((request, id) => `${JSON.stringify({ jsonrpc: '2.0', id, ...request })}\n`)
    .join('')
  // The named pipe keeps the server's stdin open until both answers have been read.
  const server = `(cd / && env -i '${process.execPath}' '${bin}' --home '${station.home}' mcp --guest)`
  const run = `mkfifo read; { grep jsonrpc; cat read; } | ${server} | { head -n 2; : > read; }`
  await station.client.personaAdd({ name: 'forge', run })
  const { id } = await station.client.summon({ persona: 'forge', task })
  const { report } = await station.client.wait({ id })
  expect(String(await bytesOf(station.client.reportRead({ id: report })))).toContain('"tools":[]')
})
