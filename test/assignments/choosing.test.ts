import { expect, test } from 'vitest'
import { converged, startCrew, TestStation } from '../support/stations.ts'
import { makeProject, run, stateOf, turnstile } from './project.ts'

test('a summons goes to the least busy host that is online, and queues for a slot', async () => {
  const [laptop, one, two] = await startCrew('laptop', 'one', 'two')
  const gate = turnstile()
  for (const { client } of [one, two])
    await client.personaAdd({ name: 'harbor', role: 'tester', run: gate.command })
  await converged(laptop, one, two)

  const summoned = await Promise.all([1, 2, 3, 4].map(() => laptop.client.summon({ role: 'tester' })))
  expect(summoned.map(({ station }) => station).sort()).toEqual(['one', 'one', 'two', 'two'])
  await gate.entered(2)
  await converged(laptop, one, two)
  expect((await laptop.client.assignments()).map(({ state }) => state).sort()).toEqual([
    'queued',
    'queued',
    'running',
    'running',
  ])
  expect(await laptop.client.list()).toMatchObject([
    { name: 'harbor', station: 'one', role: 'tester', state: 'busy', load: 2 },
    { name: 'harbor', station: 'two', state: 'busy', load: 2 },
  ])
  gate.open()
  for (const { id } of summoned)
    expect(await laptop.client.wait({ id })).toMatchObject({ verdict: 'PASS', tree: null })
  expect(gate.pids()).toHaveLength(4)

  await one.stop()
  await expect
    .poll(async () => (await laptop.client.list()).map(({ state }) => state))
    .toEqual(['offline', 'idle'])
  expect((await run(laptop, { persona: 'harbor' })).station).toBe('two')

  const expiring = await laptop.client.summon({ persona: 'harbor@one', expiresMs: 200 })
  const released = await laptop.client.summon({ persona: 'harbor@one' })
  expect(await laptop.client.release({ name: released.id })).toMatchObject([{ state: 'released' }])
  expect((await laptop.client.wait({ id: expiring.id })).state).toBe('expired')
  await one.start()
  expect((await run(laptop, { persona: 'harbor@one' })).state).toBe('done')
  expect(gate.pids()).toHaveLength(6)
})

test('the host decides who may summon, and a newcomer has to be let in', async () => {
  const [buildbox, laptop] = await startCrew('buildbox', 'laptop')
  await buildbox.client.personaAdd({ name: 'harbor', run: 'echo ran' })
  await buildbox.client.personaAdd({ name: 'private', run: 'echo ran', allow: ['laptop'] })
  const newcomer = await new TestStation('newcomer').join(buildbox)
  await expect(newcomer.client.summon({ persona: 'private' })).rejects.toMatchObject({ code: 'not-allowed' })

  const ask = async () => {
    const { id } = await newcomer.client.summon({ persona: 'harbor' })
    await expect.poll(() => stateOf(newcomer, id)).toBe('awaiting-approval')
    await converged(buildbox, newcomer)
    const [request] = await buildbox.client.approvals()
    expect(request).toMatchObject({ kind: 'summons', from: 'operator@newcomer', assignment: id })
    return { id, request: { id: `${request?.id}` } }
  }
  const denied = await ask()
  await expect(newcomer.client.approve(denied.request)).rejects.toMatchObject({ code: 'forbidden' })
  await buildbox.client.deny(denied.request)
  expect(await newcomer.client.wait({ id: denied.id })).toMatchObject({ state: 'refused', report: null })

  const approved = await ask()
  await buildbox.client.approve(approved.request)
  expect((await newcomer.client.wait({ id: approved.id })).state).toBe('done')
  expect((await run(newcomer, { persona: 'harbor' })).output).toBe('ran\n')

  // The summoner still believes that it is allowed.
  await converged(buildbox, laptop)
  await buildbox.stop()
  const { id } = await laptop.client.summon({ persona: 'private' })
  await Promise.all([laptop.stop(), newcomer.stop()])
  await buildbox.start()
  await buildbox.client.personaEdit({ name: 'private', allow: [] })
  await laptop.start()
  expect(await laptop.client.wait({ id })).toMatchObject({ state: 'refused', report: null })
})

test('personas are checked as they are defined, and wrong names are refused with the right ones', async () => {
  const [{ client }] = await startCrew('solo')
  const { cwd } = makeProject({ file: '' })
  const other = makeProject({ another: '' }, 'other')
  await client.personaAdd({
    name: 'Harbor',
    role: 'tester',
    run: 'true',
    owns: ['api=src/api/**'],
    env: ['KEY=hunter2'],
  })
  await client.personaAdd({ name: 'local', run: 'true', project: cwd })

  const refusals = [
    [() => client.summon({ persona: 'harbour' }), /harbor@solo/],
    [() => client.summon({ persona: 'harbor@moon' }), /harbor@solo/],
    [() => client.summon({ role: 'poet' }), /tester/],
    [() => client.summon({ owner: 'docs/index.md', cwd }), /api=src\/api\/\*\*/],
    [() => client.summon({ persona: 'local', cwd: other.cwd }), /only on the project shop/],
    [() => client.summon({ persona: 'harbor', ref: 'nowhere', cwd }), /nowhere/],
    [() => client.summon({}), /Name a persona/],
    [() => client.wait({ id: 'abcdef12' }), /No assignment/],
    [() => client.personaAdd({ name: 'harbor', run: 'true' }), /persona edit/],
    [() => client.personaAdd({ name: 'operator', run: 'true' }), /reserved/],
    [() => client.personaAdd({ name: '../up', run: 'true' }), /letters and digits/],
    [() => client.personaAdd({ name: 'idle' }), /--run/],
    [() => client.personaEdit({ name: 'harbor', role: 'lead', allow: ['moon'] }), /solo/],
    [() => client.personaEdit({ name: 'harbor', copy: [`${cwd}/file=../out`] }), /inside the worktree/],
    [() => client.personaEdit({ name: 'harbor', copy: ['/no/such=file'] }), /no file \/no\/such/],
    [() => client.personaEdit({ name: 'harbor', env: ['NOT_SET_ANYWHERE'] }), /NOT_SET_ANYWHERE/],
    [() => client.personaEdit({ name: 'harbor', owns: ['src/api/**'] }), /SUBSYSTEM=GLOB/],
  ] as const
  for (const [attempt, message] of refusals) await expect(attempt()).rejects.toThrow(message)

  expect(await client.assignments()).toEqual([])
  expect(await client.personaShow({ name: 'harbor' })).toMatchObject({ role: 'tester', env: ['KEY'] })
  await client.personaRemove({ name: 'local' })
  expect(await client.list()).toMatchObject([{ name: 'harbor', owns: ['api=src/api/**'], state: 'idle' }])
})
