import { existsSync, mkdirSync, renameSync, rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { makeProject, run, turnstile } from '../assignments/project.ts'
import { runCli } from '../support/cli.ts'
import { filesHolding } from '../support/faults.ts'
import { addAgent } from '../support/scripted-agent.ts'
import { converged, refusal, startCrew, type TestStation, take } from '../support/stations.ts'
import { engineer, reviewer, workOn } from '../workflow/crew.ts'

// Background work meets real faults here: it must say so, and finish by itself once the fault has gone.

const failingOn = async ({ client }: TestStation) => (await client.status()).failing
const expectFailing = (station: TestStation, job: string) =>
  expect.poll(() => failingOn(station)).toMatchObject([{ job }])
const expectWell = (station: TestStation) => expect.poll(() => failingOn(station)).toEqual([])

/** Git cannot make a `crew/` branch while a file stands where their folder belongs. */
function blockBranches(cwd: string) {
  const path = join(cwd, '.git/refs/heads/crew')
  writeFileSync(path, '')
  return () => rmSync(path)
}

test('a branch that cannot be made shows in status, doctor and the overview, and is made once it can be', async () => {
  const [laptop, buildbox] = await startCrew('laptop', 'buildbox')
  await buildbox.client.personaAdd(engineer('echo b > a.txt'))
  await converged(laptop, buildbox)
  const { cwd, git } = makeProject({ 'a.txt': 'a' })
  const unblock = blockBranches(cwd)
  const { id, branch, reason } = await run(laptop, { persona: 'forge', cwd })
  expect({ branch, reason }).toEqual({
    branch: null,
    reason: expect.stringContaining('Its branch could not be made'),
  })

  const job = `deliver the branch of assignment ${id.slice(0, 8)}`
  await expectFailing(laptop, job)
  const line = new RegExp(`Could not ${job}.*refs/heads/crew`, 's')
  expect((await runCli(['status'], laptop)).stdout).toMatch(line)
  expect((await take(laptop.client.followOverview(), 1))[0].problem).toMatch(line)
  const doctor = await runCli(['doctor', '--json'], laptop)
  expect(doctor.status).toBe(1)
  expect(doctor.json.checks).toContainEqual(
    expect.objectContaining({ check: 'background', state: 'failed', detail: expect.stringMatching(line) }),
  )

  // The debt outlasts a restart, and nothing but the station's own retry pays it.
  await laptop.stop()
  await laptop.start()
  await expectFailing(laptop, job)
  unblock()
  await expectWell(laptop)
  expect(git('show', `crew/forge-${id.slice(0, 8)}:a.txt`)).toBe('b')
  expect(await laptop.client.wait({ id })).toMatchObject({
    branch: `crew/forge-${id.slice(0, 8)}`,
    reason: null,
  })
})

test("applying a change ends the attempts at its branch, and a branch of the user's own is not tried for", async () => {
  const [laptop] = await startCrew('laptop')
  const gate = turnstile()
  await laptop.client.personaAdd(engineer(`${gate.command}; echo b > a.txt`))
  const [taken, blocked] = [makeProject({ 'a.txt': 'a' }), makeProject({ 'a.txt': 'a' }, 'blog')]
  const first = await laptop.client.summon({ persona: 'forge', cwd: taken.cwd })
  taken.git('branch', `crew/forge-${first.id.slice(0, 8)}`)
  gate.open()
  expect((await laptop.client.wait({ id: first.id })).reason).toContain('already exists')

  blockBranches(blocked.cwd)
  const { id } = await run(laptop, { persona: 'forge', cwd: blocked.cwd })
  await expectFailing(laptop, `deliver the branch of assignment ${id.slice(0, 8)}`)
  await laptop.client.apply({ id, cwd: blocked.cwd })
  await expectWell(laptop)
})

test('a project that is away gets its branch when it is back, and one that takes no trail is no failure', async () => {
  const [laptop] = await startCrew('laptop')
  const gate = turnstile()
  await laptop.client.personaAdd(engineer(`${gate.command}; echo b > a.txt`))
  const { cwd, git } = makeProject({ 'a.txt': 'a', '.crew': 'a file of the project' })
  const { id } = await laptop.client.summon({ persona: 'forge', cwd })
  await expect.poll(() => laptop.logText()).toContain('not a plain folder')
  renameSync(cwd, `${cwd}-away`)
  gate.open()
  expect((await laptop.client.wait({ id })).reason).toContain(`${cwd} is not there`)
  await expectFailing(laptop, `deliver the branch of assignment ${id.slice(0, 8)}`)
  renameSync(`${cwd}-away`, cwd)
  await expectWell(laptop)
  expect(git('show', `crew/forge-${id.slice(0, 8)}:a.txt`)).toBe('b')
  expect(laptop.logText()).not.toMatch(/paper trail.*will try again/)
})

test.each(['task', 'plan'])("a %s's branch is made once it can be, though its work is over", async (kind) => {
  const [laptop] = await startCrew('laptop')
  const work = await workOn(laptop, { 'a.txt': 'a' }, [
    laptop,
    engineer('echo b > a.txt'),
    reviewer('sage', 'x'),
  ])
  const unblock = blockBranches(work.cwd)
  const id = await (kind === 'task'
    ? work.newTask()
    : work.newPlan({ name: 'one', task: 'Edit', files: ['a.txt'] }))
  expect(await work[kind](id)).toMatchObject({ state: kind === 'task' ? 'ready' : 'done', branch: null })
  await expectFailing(laptop, `deliver the branch of ${kind} ${id.slice(0, 8)}`)
  unblock()
  await expectWell(laptop)
  expect(work.git('show', `${(await work[kind](id)).branch}:a.txt`)).toBe('b')
})

test('an erasure that fails says why, holds up no other, and is finished without a restart', async () => {
  const [laptop] = await startCrew('laptop')
  const { client, home } = laptop
  const [secret, other] = ['zq8Vw3Lr5Tn1Xb7K', 'Jm4Hs9Pc2Yd6Gf0R']
  const report = await client.reportSend({ to: 'operator', content: secret })
  const message = await client.message({ to: 'operator', text: other })
  // A folder in the place of the report's file cannot be removed as a file.
  const [blob] = filesHolding(join(home, 'blobs'), secret)
  renameSync(blob, `${home}.blob`)
  mkdirSync(blob)

  expect(await refusal(client.redact({ id: report.id }))).toEqual({
    code: 'outcome-unknown',
    message: expect.stringMatching(/yet to be rewritten \(.*is a directory/),
  })
  await client.redact({ id: message.id })
  expect(filesHolding(home, other)).toEqual([])
  await expectFailing(laptop, `erase the copies of redacted record ${report.id.slice(0, 8)}`)

  rmSync(blob, { recursive: true })
  renameSync(`${home}.blob`, blob)
  await expectWell(laptop)
  expect(filesHolding(home, secret)).toEqual([])
})

test('a run whose ending cannot be recorded fails with the cause, keeps its changes, and is not run again', async () => {
  const [laptop] = await startCrew('laptop')
  const forge = await addAgent(laptop, { name: 'forge', maxTokens: 10 })
  const { cwd, git } = makeProject({ 'a.txt': 'a' })
  const { id } = await laptop.client.summon({ persona: 'forge', cwd })
  const turn = await forge.next()
  turn.write('a.txt', 'b')
  await turn.say('Half done.')
  // What it said becomes its report, which cannot be started without this folder.
  const live = join(laptop.home, 'blobs/live')
  expect(existsSync(live)).toBe(true)
  rmSync(live, { recursive: true })
  turn.end({ usage: { totalTokens: 100, inputTokens: 50, outputTokens: 50 } })

  const ended = await laptop.client.wait({ id })
  expect(ended).toMatchObject({
    state: 'failed',
    reason: expect.stringMatching(/could not see it through.*ENOENT/),
  })
  expect(git('show', `${ended.branch}:a.txt`)).toBe('b')
  expect(forge.turns).toHaveLength(1)
})
