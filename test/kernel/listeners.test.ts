import { expect, test, vi } from 'vitest'
import { limits } from '../../src/base/limits.ts'
import { kinds } from '../../src/crew/kernel/kinds.ts'
import { runCli } from '../support/cli.ts'
import { restartWith } from '../support/faults.ts'
import { SimulatedCrew } from '../support/simulated-crew.ts'
import { refusal, startCrew, textsOf } from '../support/stations.ts'

const chain = 'c'.repeat(40)

/** Adds to a counter in the views, which shows a record that is applied twice. */
const oneTurn = kinds.message.draft(
  { to: [], all: false, urgent: false, reply: '', chain, turns: 1, about: '' },
  'go',
)

test.each([
  ['log', 'sealed'],
  ['log', 'stored'],
  ['crew', 'changed'],
])(
  'a listener of the %s that throws on %s stops nothing, and nothing is counted twice',
  async (emitter, event) => {
    const { world, laptop } = await SimulatedCrew.of('laptop')
    const bug = new Error('a bug')
    const [errors, heard] = [[], vi.fn()]
    laptop[emitter].onListenerError = (error) => errors.push(error)
    // This write leaves a save pending, which then takes the next one's rows along.
    await laptop.write(oneTurn)
    laptop[emitter].prependOnceListener(event, () => {
      throw bug
    })
    laptop[emitter].on(event, heard)

    await laptop.write(oneTurn)
    expect(errors).toEqual([bug])
    expect(heard).toHaveBeenCalledOnce()
    expect(laptop.log.problem).toBeUndefined()
    await world.timeline.advance(limits.viewFlushMs)
    expect((await laptop.restart()).crew.turnBudget.used(chain)).toBe(2)
  },
)

test('a view that throws half way through a run has none of it saved, and the log goes on', async () => {
  const { world, laptop } = await SimulatedCrew.of('laptop')
  const failures = []
  laptop.onViewFailure = (error) => failures.push(error)
  await laptop.write(oneTurn)
  // The turn budget comes before mail in the list of views, so it has counted the record by then.
  vi.spyOn(laptop.crew.mail, 'apply').mockImplementationOnce(() => {
    throw new Error('a bug')
  })
  await laptop.write(oneTurn)
  await laptop.write(oneTurn)
  expect(failures).toMatchObject([{ code: 'views-failed', message: expect.stringContaining('(a bug)') }])
  expect(laptop.log.problem).toBeUndefined()
  // A listing saves the table before it reads, which must not let the rows out either.
  await expect(laptop.crew.reports.list()).rejects.toBe(failures[0])
  await world.timeline.advance(limits.viewFlushMs)
  expect((await laptop.restart()).crew.turnBudget.used(chain)).toBe(3)
})

test('a station whose views have failed names the cause, answers nothing from them, and loses nothing', async () => {
  const [laptop, desk] = await startCrew('laptop', 'desk')
  await restartWith(laptop, { TEST_FAILING_ROW: 'instructions/' })
  const waiting = refusal(laptop.client.followInbox().next())
  const asked = await laptop.client.message({ to: desk.address, text: 'anyone?' })
  const awaiting = refusal(laptop.client.awaitReply({ id: asked.id }))
  await laptop.client.status()
  await desk.client.instructionsSet({ text: 'Be brief.' })
  const cause = /could not update its views.*planted fault.*crewmesh restart/
  await expect.poll(async () => (await laptop.client.status()).problem).toMatch(cause)
  for (const call of [waiting, awaiting, refusal(laptop.client.inbox())])
    expect(await call).toMatchObject({ code: 'views-failed' })
  expect((await runCli(['doctor'], laptop)).stdout).toMatch(cause)

  await desk.client.message({ to: laptop.address, text: 'meanwhile' })
  const digests = () => Promise.all([laptop, desk].map(async ({ client }) => (await client.status()).digest))
  await expect.poll(async () => new Set(await digests()).size).toBe(1)
  await laptop.stop()
  await laptop.start()
  expect((await laptop.client.instructionsShow()).text).toBe('Be brief.')
  expect(textsOf(await laptop.client.inbox())).toEqual(['meanwhile'])
})
