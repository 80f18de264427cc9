import { expect, test } from 'vitest'
import { limits } from '../../src/base/limits.ts'
import { converged, startCrew } from '../support/stations.ts'

test('past a full mesh, stations know who is online, and open links for live output when they need them', async () => {
  const stations = await startCrew(
    ...Array.from({ length: limits.fullMeshStations + 1 }, (_, index) => `s${index}`),
  )
  const lead = stations[1]
  // After a restart, the station has only the links that the ring gives it.
  await lead.stop()
  await lead.start()
  const seen = async () => (await lead.client.status()).stations.filter(({ name }) => name !== lead.name)
  await expect.poll(async () => (await seen()).every(({ online }) => online)).toBe(true)
  const afar = (await seen())
    .filter(({ route }) => !route)
    .map(({ name }) => stations.find((one) => one.name === name))
  expect(afar.length).toBeGreaterThanOrEqual(6)

  const [host, sleeper] = afar
  await host.client.personaAdd({ name: 'harbor', run: 'echo live; sleep 600' })
  await converged(lead, host)
  await lead.client.summon({ persona: 'harbor', code: false })
  const screen = lead.client.screen({ name: 'harbor', follow: true })
  expect(Buffer.from((await screen.next()).value).toString()).toContain('live')
  await lead.client.clear()

  await sleeper.stop()
  await expect
    .poll(async () => (await seen()).filter(({ online }) => !online).map(({ name }) => name))
    .toEqual([sleeper.name])
}, 240_000)
