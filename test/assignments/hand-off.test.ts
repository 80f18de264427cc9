import { randomBytes } from 'node:crypto'
import { readdirSync, rmSync, statSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { Repository } from '../support/repository.ts'
import { bytesOf, converged, startCrew, temporaryFolder } from '../support/stations.ts'
import { makeProject, run, turnstile } from './project.ts'

test('uncommitted work is tested on a machine with no clone, and the verdict on that tree reaches everyone', async () => {
  const [buildbox, laptop, desk] = await startCrew('buildbox', 'laptop', 'desk')
  const gate = turnstile()
  await buildbox.client.personaAdd({
    name: 'harbor',
    role: 'tester',
    owns: ['api=src/api/**'],
    setup: 'echo set up',
    run: `cat; ${gate.command}; grep -x fixed src/api/auth.ts`,
  })
  await converged(buildbox, laptop, desk)
  const { cwd, write, git } = makeProject({ 'src/api/auth.ts': 'broken\n' })

  const first = await laptop.client.summon({
    owner: 'auth.ts',
    task: 'check my change',
    cwd: join(cwd, 'src/api'),
  })
  expect(first).toMatchObject({ persona: 'harbor', station: 'buildbox' })
  let streamed = ''
  for await (const chunk of laptop.client.screen({ name: 'harbor', follow: true })) {
    streamed += chunk
    // The command cannot end before its first output has been seen on the other station.
    if (streamed === 'set up\ncheck my change') gate.open()
  }
  const rejected = await laptop.client.wait({ id: first.id })
  expect(rejected).toMatchObject({
    state: 'done',
    verdict: 'REJECT',
    tree: git('rev-parse', 'HEAD^{tree}'),
    branch: null,
  })
  expect((await laptop.client.verdictCheck({ cwd })).ok).toBe(false)

  write('src/api/auth.ts', 'fixed\n')
  const passed = await run(laptop, { owner: 'API', cwd })
  git('add', '.')
  expect(passed).toMatchObject({ verdict: 'PASS', tree: git('write-tree'), output: 'set up\nfixed\n' })
  expect((await laptop.client.verdictCheck({ cwd })).ok).toBe(true)
  write('src/api/auth.ts', 'fixed\nand changed again\n')
  expect((await laptop.client.verdictCheck({ cwd })).ok).toBe(false)

  await converged(buildbox, laptop, desk)
  expect(await desk.client.verdictList()).toMatchObject([
    { by: 'harbor@buildbox', result: 'REJECT', subject: rejected.tree },
    { by: 'harbor@buildbox', result: 'PASS', subject: passed.tree },
  ])
  const elsewhere = makeProject({ file: 'other' }, 'other')
  expect(await laptop.client.verdictList({ cwd: elsewhere.cwd })).toEqual([])
  expect(await laptop.client.assignments({ cwd: elsewhere.cwd })).toEqual([])
  expect(await desk.client.assignments({ project: 'shop' })).toHaveLength(2)
})

test('changes come back as a branch, a diff and an apply, and go on to the next persona', async () => {
  const [buildbox, laptop] = await startCrew('buildbox', 'laptop')
  const secret = join(temporaryFolder(), 'secret')
  writeFileSync(secret, 'hunter2\n')
  await buildbox.client.personaAdd({
    name: 'forge',
    run: 'cat config/key; echo "$GREETING" >> notes; crewmesh verdict pass mine --json',
    env: ['GREETING=hello'],
    copy: [`${secret}=config/key`],
  })
  await laptop.client.personaAdd({
    name: 'harbor',
    role: 'reviewer',
    run: 'git diff --name-only "$CREWMESH_BASE"; cat notes',
  })
  await converged(buildbox, laptop)
  const { cwd, git, write, read } = makeProject({ notes: 'one\n', other: 'same\n' })
  write('draft', 'untracked\n')
  write('.env', 'TOKEN=1\n')
  const statusBefore = git('status', '--porcelain')

  const summoned = await laptop.client.summon({ persona: 'FORGE', cwd })
  expect(summoned.heldBack).toEqual(['.env'])
  const forged = await laptop.client.wait({ id: summoned.id.slice(0, 8) })
  const output = (await bytesOf(laptop.client.reportRead({ id: forged.id, follow: true }))).toString()
  expect(output).toMatch(/^hunter2\n.*own-work/s)
  expect(forged).toMatchObject({ state: 'failed', branch: `crew/forge-${forged.id.slice(0, 8)}` })
  expect(git('ls-tree', '-r', '--name-only', `${forged.branch}`)).toBe('draft\nnotes\nother')
  expect(git('rev-parse', `${forged.branch}~1^{tree}`)).toBe(forged.tree)
  expect(git('status', '--porcelain')).toBe(statusBefore)
  expect((await bytesOf(laptop.client.diff({ id: forged.id }))).toString()).toMatch(
    /^diff --git a\/notes.*\n\+hello\n$/s,
  )

  const reviewed = await run(laptop, { role: 'reviewer', ref: forged.id.slice(0, 8), cwd })
  expect(reviewed).toMatchObject({ verdict: 'PASS', output: 'draft\nnotes\none\nhello\n' })
  expect((await laptop.client.verdictCheck({ cwd })).ok).toBe(false)
  expect(await laptop.client.apply({ id: forged.id, cwd })).toMatchObject({ files: ['notes'] })
  expect(read('notes')).toBe('one\nhello\n')
  expect((await laptop.client.verdictCheck({ cwd })).ok).toBe(true)

  const other = makeProject({ notes: 'one\n' }, 'other')
  await expect(laptop.client.apply({ id: forged.id, cwd: other.cwd })).rejects.toMatchObject({
    code: 'other-project',
  })
})

test('a second summons sends only the change, and all of it again if the host has lost its copy', async () => {
  const [buildbox, laptop] = await startCrew('buildbox', 'laptop')
  await buildbox.client.personaAdd({ name: 'harbor', role: 'tester', run: 'cat small >&2; test -s large' })
  await converged(buildbox, laptop)
  const { cwd, write } = makeProject({ large: randomBytes(1_000_000).toString('base64'), small: 'one' })
  const blobs = join(buildbox.home, 'blobs')
  const bytesReceived = () =>
    readdirSync(blobs)
      .filter((name) => name.length === 64)
      .reduce((sum, name) => sum + statSync(join(blobs, name)).size, 0)

  await run(laptop, { persona: 'harbor', cwd })
  const afterFirst = bytesReceived()
  expect(afterFirst).toBeGreaterThan(1_000_000)
  write('small', 'two')
  expect(await run(laptop, { persona: 'harbor', cwd })).toMatchObject({ verdict: 'PASS', output: 'two' })
  expect(bytesReceived() - afterFirst).toBeLessThan(2000)

  await buildbox.stop()
  for (const folder of ['git', 'worktrees']) rmSync(join(buildbox.home, folder), { recursive: true })
  await buildbox.start()
  write('small', 'three')
  expect(await run(laptop, { persona: 'harbor', cwd })).toMatchObject({ verdict: 'PASS', output: 'three' })
})

test('a third station carries the summons, the code and the result between two that are never online together', async () => {
  const [desk, buildbox, laptop] = await startCrew('desk', 'buildbox', 'laptop')
  await buildbox.client.personaAdd({ name: 'forge', run: 'cat draft; echo done > result' })
  await converged(desk, buildbox, laptop)
  const { cwd, write, git } = makeProject({ file: 'one' })
  const blobsOnDesk = () => readdirSync(join(desk.home, 'blobs')).filter((name) => name.length === 64).length
  await buildbox.stop()

  write('draft', 'as summoned')
  const { id } = await laptop.client.summon({ persona: 'forge', cwd })
  write('draft', 'edited since')
  await expect
    .poll(async () => (await laptop.client.wait({ id, timeoutMs: 1 })).reason)
    .toMatch(/buildbox is offline/)
  await expect.poll(blobsOnDesk).toBe(1)
  await laptop.stop()

  await buildbox.start()
  expect((await desk.client.wait({ id })).state).toBe('done')
  await expect.poll(blobsOnDesk).toBe(3)
  await buildbox.stop()

  await laptop.start()
  await expect.poll(() => git('branch', '--list', 'crew/*')).toBe(`crew/forge-${id.slice(0, 8)}`)
  expect(git('show', `crew/forge-${id.slice(0, 8)}:result`)).toBe('done')
  expect((await bytesOf(laptop.client.reportRead({ id }))).toString()).toBe('as summoned')
})

test('a summons that waits for a slot still runs after its summoner has left', async () => {
  const [buildbox, laptop] = await startCrew('buildbox', 'laptop')
  const gate = turnstile()
  await buildbox.client.personaAdd({ name: 'harbor', role: 'tester', run: gate.command })
  await converged(buildbox, laptop)
  const { cwd, write } = makeProject({ file: 'one' })
  await laptop.client.summon({ persona: 'harbor', cwd })
  await gate.entered()
  write('file', 'two')
  const { id } = await laptop.client.summon({ persona: 'harbor', cwd, key: 'second' })
  write('file', 'three')
  await expect(laptop.client.summon({ persona: 'harbor', cwd, key: 'second' })).rejects.toMatchObject({
    code: 'key-reused',
  })
  await expect
    .poll(() => readdirSync(join(buildbox.home, 'blobs')).filter((name) => name.length === 64))
    .toHaveLength(2)
  await laptop.stop()
  gate.open()
  expect((await buildbox.client.wait({ id })).verdict).toBe('PASS')
})

test('a project is the same after its first commit, and --project means the worktree you stand in', async () => {
  const [solo] = await startCrew('solo')
  await solo.client.personaAdd({ name: 'harbor', role: 'tester', run: 'true' })
  const repository = Repository.create()
  const cwd = repository.path
  repository.write({ file: 'one' })
  await run(solo, { persona: 'harbor', cwd })
  repository.commit()
  const linked = join(temporaryFolder(), 'linked')
  repository.git('worktree', 'add', linked)
  await run(solo, { persona: 'harbor', cwd: linked })
  expect(await solo.client.assignments({ cwd })).toHaveLength(2)
  expect(await solo.client.verdictList({ project: 'project' })).toHaveLength(2)

  repository.write({ file: 'untested' })
  expect((await solo.client.verdictCheck({ cwd, project: 'project' })).ok).toBe(false)
})

test('neither an interrupted set-up nor an edited copy of a host file comes back as work', async () => {
  const [solo] = await startCrew('solo')
  const gate = turnstile()
  const secret = join(temporaryFolder(), 'secret')
  writeFileSync(secret, 'KEY=hunter2\n')
  await solo.client.personaAdd({ name: 'slow', setup: `echo x > dependency; ${gate.command}`, run: 'true' })
  await solo.client.personaAdd({
    name: 'leaky',
    copy: [`${secret}=.env`],
    run: 'sed s/KEY/OTHER/ .env > .env.test',
  })
  const { cwd } = makeProject({ file: 'one' })
  expect(await run(solo, { persona: 'leaky', cwd })).toMatchObject({ state: 'done', changed: false })

  const { id } = await solo.client.summon({ persona: 'slow', cwd })
  await gate.entered()
  await solo.kill()
  await solo.start()
  expect(await solo.client.wait({ id })).toMatchObject({ state: 'failed', changed: false })
})
