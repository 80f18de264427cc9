import { expect, test } from 'vitest'
import { converged, startCrew } from '../support/stations.ts'
import { makeProject } from './project.ts'

test('verdicts and memories written apart converge when the stations meet', async () => {
  const [desk, laptop] = await startCrew('desk', 'laptop')
  const { cwd } = makeProject({ file: '' })
  await desk.client.personaAdd({ name: 'forge', run: 'true' })
  const remember = (text: string, more = {}) => desk.client.memoryAdd({ persona: 'forge', text, ...more })
  const edited = await remember('Tokens expire after an hour')
  const forgotten = await remember('The staging password is in the wiki')
  await remember('Only this project caches tokens', { project: cwd })
  await converged(desk, laptop)

  await laptop.stop()
  await desk.client.verdict({ result: 'PASS', reason: 'reads well', cwd })
  await desk.client.memoryEdit({ id: edited.id, text: 'Tokens expire after two hours' })
  await desk.client.memoryForget({ id: forgotten.id.slice(0, 6) })
  await desk.stop()
  await laptop.start()
  const reject = await laptop.client.verdict({ result: 'REJECT', reason: 'no tests', subject: 'HEAD', cwd })
  await laptop.client.memoryEdit({ id: edited.id, text: 'Tokens expire after a day', pinned: true })
  await desk.start()
  await converged(desk, laptop)

  const texts = async ({ client }, more = {}) =>
    (await client.memorySearch({ persona: 'forge', ...more })).map(({ text }) => text)
  for (const station of [desk, laptop]) {
    expect(await station.client.verdictCheck({ cwd })).toMatchObject({
      ok: false,
      passes: [{ by: 'operator@desk' }],
    })
    expect(await texts(station, { query: 'expiring' })).toEqual([
      'Tokens expire after a day',
      'Tokens expire after two hours',
    ])
    expect(await texts(station, { query: 'password' })).toEqual([])
    expect(await texts(station, { cwd })).toHaveLength(3)
  }
  expect(await texts(desk, { cwd: makeProject({ other: '' }, 'other').cwd })).toHaveLength(2)

  await expect(desk.client.verdictWithdraw({ id: reject.id })).rejects.toMatchObject({ code: 'forbidden' })
  await laptop.client.verdictWithdraw({ id: reject.id })
  await laptop.client.memoryEdit({ id: edited.id, text: 'Tokens expire as configured' })
  await converged(desk, laptop)
  expect((await desk.client.verdictCheck({ cwd })).ok).toBe(true)
  expect(await desk.client.memorySearch({ persona: 'forge', query: 'expire' })).toMatchObject([
    { id: edited.id, pinned: true },
  ])
  await expect(desk.client.memoryEdit({ id: forgotten.id, priority: 9 })).rejects.toMatchObject({
    code: 'forgotten',
  })
  await expect(desk.client.memoryAdd({ persona: 'froge', text: 'lost' })).rejects.toThrow(
    /Choose from: forge/,
  )
})
