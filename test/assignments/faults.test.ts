import { cpSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { isRunning, killAfterTest, startOutsider } from '../process/observe.ts'
import { bytesOf, converged, startCrew, temporaryFolder } from '../support/stations.ts'
import { makeProject, run, stateOf, turnstile } from './project.ts'

test('what goes wrong around a test is a failure and never a verdict', async () => {
  const [solo] = await startCrew('solo')
  const cases = {
    'bad-setup': [{ setup: 'echo no network; exit 1', run: 'true' }, /set-up failed with exit status 1/],
    missing: [{ run: 'no-such-program' }, /not found/],
    slow: [{ run: 'sleep 600', timeoutMs: 300 }, /time limit/],
    killed: [{ run: 'kill -9 $$' }, /SIGKILL/],
  } as const
  for (const [name, [fields, reason]] of Object.entries(cases)) {
    await solo.client.personaAdd({ name, role: 'tester', ...fields })
    expect(await run(solo, { persona: name })).toMatchObject({
      state: 'failed',
      verdict: null,
      reason: expect.stringMatching(reason),
    })
  }
  expect(await solo.client.verdictList()).toEqual([])
})

test('a persona acts as itself, gets its task as text, and cannot do what only the operator may', async () => {
  const [solo] = await startCrew('solo')
  await solo.client.personaAdd({
    name: 'scout',
    run: 'crewmesh message operator -; crewmesh inbox --json; crewmesh invite --json',
  })
  expect(await solo.client.message({ to: 'scout', text: 'left for later' })).toMatchObject({
    notRunning: ['scout@solo'],
  })
  const task = '$(touch pwned) `touch pwned` "quoted"'
  const { output } = await run(solo, { persona: 'scout', task })
  expect(output).toMatch(/left for later.*forbidden/s)
  expect(await solo.client.inbox()).toMatchObject([{ from: 'scout@solo', text: task }])
})

test('a retried summons runs once, and one on a host that is cut off is shown as unreachable, not replaced', async () => {
  const [laptop, one, two] = await startCrew('laptop', 'one', 'two')
  const gate = turnstile()
  for (const { client } of [one, two])
    await client.personaAdd({ name: 'harbor', role: 'tester', run: gate.command })
  await converged(laptop, one, two)

  const summons = { persona: 'harbor', task: 'once', key: 'attempt' }
  const [first, second] = await Promise.all([laptop.client.summon(summons), laptop.client.summon(summons)])
  expect(second.id).toBe(first.id)
  await gate.entered()
  await converged(laptop, one, two)
  await laptop.kill()
  await laptop.start()
  expect(await laptop.client.summon(summons)).toMatchObject({ id: first.id, station: first.station })
  await expect(laptop.client.summon({ ...summons, task: 'other' })).rejects.toMatchObject({
    code: 'key-reused',
  })

  await converged(laptop, one, two)
  const host = first.station === 'one' ? one : two
  host.signal('SIGSTOP')
  await expect.poll(() => stateOf(laptop, first.id)).toBe('unreachable')
  host.signal('SIGCONT')
  gate.open()
  expect(await laptop.client.wait({ id: first.id })).toMatchObject({ state: 'done', verdict: 'PASS' })
  expect(gate.pids()).toHaveLength(1)
})

test.for(['release', 'stop', 'kill'])(
  'a %s ends a stubborn persona and its children, and keeps its work',
  async (ending) => {
    const [buildbox, laptop] = await startCrew('buildbox', 'laptop')
    const gate = turnstile()
    const stranger = startOutsider('sleep', '600')
    const child = `trap '' TERM; ${gate.command}`.replaceAll("'", `'\\''`)
    await buildbox.client.personaAdd({
      name: 'forge',
      run: `trap '' TERM; echo half > work; echo begun; sh -c '${child}' & ${gate.command}`,
    })
    await converged(buildbox, laptop)
    const { cwd, git } = makeProject({ file: '' })
    const { id } = await laptop.client.summon({ persona: 'forge', cwd })
    await gate.entered(2)
    killAfterTest(gate.pids())
    for await (const _ of laptop.client.screen({ name: id, follow: true })) break

    if (ending === 'release') await laptop.client.release({ name: 'forge' })
    else await (ending === 'stop' ? buildbox.stop() : buildbox.kill())
    await expect.poll(() => gate.pids().filter(isRunning), { timeout: 10_000 }).toEqual([])
    expect(isRunning(stranger.pid)).toBe(true)

    if (ending !== 'release') await buildbox.start()
    const ended = await laptop.client.wait({ id })
    expect(ended).toMatchObject({ state: ending === 'release' ? 'released' : 'failed', verdict: null })
    await expect.poll(() => git('branch', '--list', 'crew/*')).not.toBe('')
    expect(git('show', `crew/forge-${id.slice(0, 8)}:work`)).toBe('half')
    expect((await bytesOf(laptop.client.reportRead({ id, follow: true }))).toString()).toMatch(/^begun\n/)
    expect(gate.pids()).toHaveLength(2)
  },
)

test('a host restored from a backup does not run again what a peer saw it accept', async () => {
  const [buildbox, laptop] = await startCrew('buildbox', 'laptop')
  const [busy, counted] = [turnstile(), turnstile()]
  counted.open()
  await buildbox.client.personaAdd({
    name: 'forge',
    run: `if [ "$(cat)" = hold ]; then ${busy.command}; else ${counted.command}; fi`,
  })
  await converged(buildbox, laptop)

  // The backup holds one summons that is still waiting, and lacks a later one altogether.
  await laptop.client.summon({ persona: 'forge', task: 'hold' })
  const waiting = await laptop.client.summon({ persona: 'forge' })
  await busy.entered()
  await converged(buildbox, laptop)
  await buildbox.stop()
  const backup = join(temporaryFolder(), 'backup')
  cpSync(buildbox.home, backup, { recursive: true })
  await buildbox.start()
  expect((await laptop.client.wait({ id: waiting.id })).state).toBe('done')
  await run(laptop, { persona: 'forge' })
  await converged(buildbox, laptop)
  await Promise.all([buildbox.stop(), laptop.stop()])

  rmSync(buildbox.home, { recursive: true })
  cpSync(backup, buildbox.home, { recursive: true })
  await buildbox.start()
  await buildbox.client.message({ to: 'operator@laptop', text: 'written offline' })
  expect(await stateOf(buildbox, waiting.id)).toBe('queued')
  await laptop.start()
  await run(laptop, { persona: 'forge' })
  await converged(buildbox, laptop)

  expect(counted.pids()).toHaveLength(3)
  expect((await buildbox.client.assignments()).map(({ state }) => state)).toEqual([
    'failed',
    'done',
    'done',
    'done',
  ])
  expect(await laptop.client.inbox()).toMatchObject([{ text: 'written offline' }])
})
