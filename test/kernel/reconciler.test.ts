import { expect, test, vi } from 'vitest'
import { CrewError } from '../../src/base/errors.ts'
import { limits } from '../../src/base/limits.ts'
import { Health } from '../../src/station/kernel/health.ts'
import { Reconciler } from '../../src/station/kernel/reconciler.ts'
import { FakeEnvironment, Timeline } from '../support/fake-environment.ts'

/** A reconciler on simulated time, whose plan wants each of `jobs`. A job is no longer wanted once it has succeeded. */
function setUp(jobs = {}) {
  const timeline = new Timeline()
  const startMs = timeline.nowMs
  const core = { environment: new FakeEnvironment(timeline, 'seed'), health: new Health(), say: vi.fn() }
  const attempts = []
  const plan = vi.fn(() => {
    for (const [key, run] of Object.entries(jobs))
      reconciler.want({
        key,
        description: `do ${key}`,
        async run() {
          attempts.push(`${key} at ${timeline.nowMs - startMs}`)
          await run()
          delete jobs[key]
        },
      })
  })
  const reconciler = new Reconciler(core, 'plan', plan)
  return { ...core, timeline, reconciler, plan, jobs, attempts }
}

const failing = (message = 'no room') => vi.fn().mockRejectedValue(new Error(message))

test('a burst of wakes makes one pass, after the caller has returned, and a running job is not started again', async () => {
  const { timeline, reconciler, plan, attempts } = setUp({ slow: () => timeline.delay(100) })
  for (let count = 0; count < 5; count++) reconciler.wake()
  expect(plan).not.toHaveBeenCalled()
  await timeline.advance(0)
  expect(plan).toHaveBeenCalledOnce()
  reconciler.wake()
  await timeline.settle()
  expect(attempts).toEqual(['slow at 0'])
})

test('a failing job is tried ever more slowly, is reported, holds up no other, and is cleared by success', async () => {
  const run = failing()
  const { timeline, reconciler, health, say, jobs, attempts } = setUp({ erase: run })
  await timeline.advance(2999)
  expect(health.failures).toEqual([])
  jobs.other = async () => {}
  reconciler.wake()
  await timeline.advance(4001)
  expect(attempts).toEqual(['erase at 0', 'erase at 1000', 'other at 2999', 'erase at 3000', 'erase at 7000'])
  expect(health.failures).toEqual([
    { job: 'do erase', error: 'no room', attempts: 4, since: '2030-01-01T00:00:00.000Z' },
  ])
  expect(say.mock.calls).toEqual([['could not do erase, and will try again: no room']])

  await timeline.advance(100 * limits.longestRetryMs)
  run.mockResolvedValue()
  await timeline.advance(limits.longestRetryMs)
  expect(jobs).toEqual({})
  expect(health.failures).toEqual([])
})

test('a failure is forgotten once its job is no longer wanted', async () => {
  const { timeline, reconciler, health, jobs } = setUp({ erase: failing() })
  await timeline.advance(3000)
  expect(health.failures).toHaveLength(1)
  delete jobs.erase
  reconciler.wake()
  await timeline.advance(0)
  expect(health.failures).toEqual([])
})

test('setting the clock back does not put a retry off, and a person need not wait for one', async () => {
  const { timeline, environment, reconciler, attempts } = setUp({ erase: failing() })
  await timeline.advance(0)
  environment.skewMs = -3_600_000
  await timeline.advance(1500)
  reconciler.retryNow()
  await timeline.advance(0)
  expect(attempts).toEqual(['erase at 0', 'erase at 1000', 'erase at 1500'])
})

test('a job whose blob nobody has waits for a source, and is no failure', async () => {
  const run = vi.fn().mockRejectedValue(new CrewError('unavailable', 'nobody is online'))
  const { timeline, reconciler, health, say, attempts } = setUp({ fetch: run })
  await timeline.advance(60_000)
  reconciler.retryUnavailable()
  await timeline.advance(60_000)
  expect(attempts).toEqual(['fetch at 0', 'fetch at 60000'])
  expect([health.failures, say.mock.calls]).toEqual([[], []])
})

test('a job that fails because the station cannot write at all is retried, but not reported', async () => {
  const run = vi.fn().mockRejectedValue(new CrewError('removed', 'no longer in the crew'))
  const { timeline, health, say, attempts } = setUp({ expire: run })
  await timeline.advance(7000)
  expect(attempts).toHaveLength(4)
  expect([health.failures, say.mock.calls]).toEqual([[], []])
})

test('each of many requests is looked at once, however many passes there are', async () => {
  const { timeline, reconciler } = setUp()
  const want = vi.spyOn(reconciler, 'want')
  for (let count = 0; count < 200; count++)
    reconciler.request({ key: `${count}`, description: 'send', run: () => timeline.delay(500) }, count + 1)
  await timeline.settle()
  expect(want).toHaveBeenCalledTimes(200)
})

test('a plan that throws is retried and reported like a job', async () => {
  const { timeline, health, plan } = setUp()
  plan.mockImplementation(() => {
    throw new Error('a bug')
  })
  await timeline.advance(3000)
  expect(health.failures).toMatchObject([{ job: 'plan', error: 'a bug' }])
  plan.mockImplementation(() => {})
  await timeline.advance(4000)
  expect(health.failures).toEqual([])
})

test('a deadline is met by the clock, also when that jumps as a machine wakes', async () => {
  const { timeline, environment, reconciler, plan } = setUp()
  const dayMs = 24 * 3_600_000
  const deadlineMs = environment.now() + dayMs
  const expire = vi.fn()
  plan.mockImplementation(() => (environment.now() < deadlineMs ? reconciler.wakeAt(deadlineMs) : expire()))
  await timeline.advance(dayMs / 2)
  expect(expire).not.toHaveBeenCalled()
  environment.skewMs = dayMs / 2
  await timeline.advance(limits.deadlineCheckMs)
  expect(expire).toHaveBeenCalledOnce()
})

test('a request is put off by a later one, retried until it succeeds, and run again if made while it runs', async () => {
  const { timeline, reconciler } = setUp()
  const run = vi.fn(() => timeline.delay(100)).mockRejectedValueOnce(new Error('no room'))
  const job = { key: 'save', description: 'save', run }
  const callsAfter = (ms: number) => timeline.advance(ms).then(() => run.mock.calls.length)
  reconciler.request(job, 500)
  await timeline.advance(400)
  reconciler.request(job, 500)
  expect([await callsAfter(499), await callsAfter(1), await callsAfter(1050)]).toEqual([0, 1, 2])
  reconciler.request(job)
  expect(await callsAfter(60_000)).toBe(3)
})

test('stopping waits for what is running, and starts nothing more', async () => {
  const { timeline, reconciler, jobs, attempts } = setUp({ slow: () => timeline.delay(100), bad: failing() })
  await timeline.advance(0)
  await timeline.finish(reconciler.stop())
  expect(Object.keys(jobs)).toEqual(['bad'])
  reconciler.wake()
  await timeline.advance(60_000)
  expect(attempts).toEqual(['slow at 0', 'bad at 0'])
})
