import { expect, test } from 'vitest'
import { connect, init, restart, start, stop } from '../../src/client/index.ts'
import { loopback, refusal, shared, TestStation, temporaryFolder, textsOf } from '../support/stations.ts'

let station: TestStation

shared(async () => {
  station = await new TestStation('solo').found()
})

test('a folder with no station says so', async () => {
  const home = temporaryFolder()
  for (const call of [connect, start, stop])
    expect(await refusal(call({ home }))).toEqual({
      code: 'no-station',
      message: expect.stringContaining('crewmesh init'),
    })
})

test('an init that fails can be tried again, and of two at once one founds the crew', async () => {
  const second = new TestStation('second')
  const attempt = (options: object) => refusal(init({ home: second.home, listen: loopback, ...options }))
  expect(await attempt({ listen: (await station.client.status()).listen })).toMatchObject({
    code: 'port-taken',
  })
  expect(await attempt({ listen: '127.0.0.1:70000' })).toMatchObject({ code: 'usage' })
  expect(await attempt({ station: 'not a name' })).toMatchObject({ code: 'usage' })
  expect(await refusal(connect({ home: second.home }))).toMatchObject({ code: 'no-station' })

  const founding = () =>
    second.found().then(
      () => 'founded',
      ({ code }) => code,
    )
  expect((await Promise.all([founding(), founding()])).sort()).toEqual(['already-in-crew', 'founded'])
})

test('a stopped station refuses calls and a second init, and comes back as it was', async () => {
  const { home } = station
  const { pid, ...before } = await station.client.status()
  const waiting = refusal(station.client.followInbox().next())
  await station.client.status()
  const stops = await Promise.all([stop({ home }), stop({ home })])
  expect(stops).toContainEqual({ wasRunning: true })

  const stopped = { code: 'station-stopped', message: expect.stringContaining('crewmesh start') }
  expect(await waiting).toEqual(stopped)
  expect(await refusal(station.client.status())).toEqual(stopped)
  expect(await refusal(connect({ home }))).toEqual(stopped)
  expect(await stop({ home })).toEqual({ wasRunning: false })
  expect(await refusal(station.found())).toMatchObject({ code: 'already-in-crew' })

  await station.start()
  expect(await station.client.status()).toEqual({ ...before, pid: station.pid })
})

test('start leaves a running station alone, and restart replaces it', async () => {
  const { home, pid } = station
  expect(await start({ home })).toMatchObject({ pid, alreadyRunning: true })
  expect(await refusal(start({ home, listen: '127.0.0.1:1' }))).toMatchObject({ code: 'already-running' })
  expect((await restart({ home })).pid).not.toBe(pid)
  await station.start()
})

test('after SIGKILL, two starts and 30 commands at once share one station', async () => {
  const { home } = station
  await station.kill()
  const command = async (text: string) => {
    await expect
      .poll(() =>
        connect({ home }).then(
          (client) => client.close(),
          ({ code }) => code,
        ),
      )
      .not.toBe('station-stopped')
    const client = await connect({ home })
    await client.message({ to: station.address, text })
    return client.status().finally(() => client.close())
  }
  const texts = Array.from({ length: 30 }, (_, number) => `command ${number}`)
  const answers = await Promise.all([start({ home }), start({ home }), ...texts.map(command)])

  await station.start()
  expect(new Set(answers.map(({ pid }) => pid))).toEqual(new Set([station.pid]))
  expect(textsOf(await station.client.inbox()).sort()).toEqual(texts.sort())
})
