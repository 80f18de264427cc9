import { expect, test } from 'vitest'
import { turnstile } from '../assignments/project.ts'
import { addAgent } from '../support/scripted-agent.ts'
import { converged, startCrew } from '../support/stations.ts'
import { checked, engineer, expectClosed, mailOf, reviewer, statesOf, tester, workOn } from './crew.ts'

test('a whole task runs across three stations, with a rejection, rework and a restart', async () => {
  const [laptop, buildbox, attic] = await startCrew('laptop', 'buildbox', 'attic')
  const atlas = await addAgent(laptop, { name: 'atlas', role: 'lead' })
  const forge = await addAgent(buildbox, { name: 'forge', family: 'openai', owns: ['text=*.txt'] }, laptop)
  const harbor = await addAgent(attic, { name: 'harbor', role: 'reviewer', family: 'google' }, laptop)
  const scout = { name: 'scout', role: 'researcher', run: 'echo a.txt holds an a' }
  const work = await workOn(
    laptop,
    { ...checked, 'crewmesh.yaml': 'checks: [test, {name: audit, optional: true}]' },
    [buildbox, tester, engineer('exit 1', 'ember')],
    [attic, scout, reviewer('drift', 'openai')],
  )
  await addAgent(attic, { name: 'plumb', role: 'architect' }, laptop).then((plumb) => {
    plumb.script = async (turn) => {
      expect(turn.text).toContain('a.txt holds an a')
      expect(await turn.call('finish', { summary: 'a', read: 'b', planned: 'c', verified: 'd' })).toContain(
        'design tool first',
      )
      await turn.call('design', { files: ['a.txt'], leavesAlone: 'the rules' })
      await turn.finish('Replace the a.')
    }
  })
  const { id, warnings } = (await work.cli('task', 'new', 'Turn a into b', '--json')).json
  expect(warnings).toEqual([])

  const triage = await atlas.next()
  await triage.call('task', { action: 'advance', id, class: 'standard' })
  await triage.finish()
  const first = await forge.next()
  expect(first.text).toMatch(/Replace the a\..*the rules.*Turn a into b/s)
  first.write('a.txt', 'c\n')
  await first.finish()
  const review = await harbor.next()
  expect(review.text).toContain('> +c')
  review.write('proof.test.js', 'it fails')
  await laptop.kill()
  await review.call('verdict', { result: 'REJECT', reason: 'That is a c.', observations: 'Nice file.' })
  await review.finish()
  await laptop.start()

  const rework = await forge.next()
  expect(rework.text).toMatch(/REJECT from harbor@attic:.*That is a c\..*do not block.*Nice file/s)
  rework.write('a.txt', 'b\n')
  await rework.finish()
  const second = await harbor.next()
  await second.call('verdict', { result: 'PASS', reason: 'A b.' })
  await second.finish('Fine.', { usage: { inputTokens: 70, outputTokens: 7, totalTokens: 77 } })
  const ready = await work.task(id)
  expect(ready).toMatchObject({ state: 'ready', round: 2, authors: ['forge'], files: ['a.txt'], tokens: 77 })
  expect(statesOf(ready.checks)).toEqual({ test: 'passed', audit: 'skipped' })
  await expect.poll(() => mailOf(laptop)).toContain('is ready')

  expect((await work.cli('diff', id)).stdout).toContain('-a\n+b\n')
  work.write('notes.md', 'mine')
  const unconfirmed = await work.cli('task', 'ship', id)
  expect(unconfirmed.stdout).toMatch(/audit skipped.*Tokens +77.*a\.txt.*PASS from harbor@attic \(google\)/s)
  expect([unconfirmed.status, work.read('a.txt')]).toEqual([1, 'a\n'])
  expect((await work.cli('task', 'ship', id, '--yes')).status).toBe(0)
  expect([work.read('a.txt'), work.git('status', '--short'), work.git('log', '--format=%s')]).toEqual([
    'b\n',
    '?? notes.md',
    'Turn a into b\nStart shop',
  ])
  expect((await work.cli('verdict', 'check', '--subject', 'HEAD')).status).toBe(0)
  expect((await work.cli('task', 'show', id)).stdout).toMatch(
    /triage standard.*REJECT.*That is a c.*PASS.*ship/s,
  )
  await converged(laptop, buildbox, attic)
  expect(await attic.client.taskShow({ id })).toEqual(await laptop.client.taskShow({ id }))
})

test('a failed check sends it back, for a bounded number of rounds', async () => {
  const [laptop] = await startCrew('laptop')
  const mends = 'if grep -q "last chance"; then echo b > a.txt; else echo BUG >> a.txt; fi'
  const work = await workOn(laptop, { ...checked, 'crewmesh.yaml': 'checks: test\nrounds: 2' }, [
    laptop,
    engineer(mends),
    tester,
    reviewer('drift', 'x'),
  ])
  const id = await work.newTask()
  expect(await work.task(id)).toMatchObject({
    state: 'blocked',
    round: 2,
    reason: expect.stringContaining('2 rounds'),
    verdicts: [],
  })
  await work.cli('task', 'advance', id, 'last chance')
  expect(await work.task(id)).toMatchObject({ state: 'ready', round: 3 })
})

test('when the target has moved, the merged tree is checked, and uncommitted work is never overwritten', async () => {
  const [laptop] = await startCrew('laptop')
  const apart = { ...tester, run: '! { test -e b.txt && test -e clash.txt; }' }
  const work = await workOn(laptop, checked, [
    laptop,
    engineer('echo b > b.txt'),
    apart,
    reviewer('drift', 'x'),
  ])
  const id = await work.newTask()
  await work.task(id)
  work.commit('other.txt', 'other')
  work.write('b.txt', 'mine')
  expect((await work.cli('task', 'ship', id, '-y')).stderr).toMatch(
    /overwrite your uncommitted work in b\.txt/,
  )
  expect(work.read('b.txt')).toBe('mine')

  work.commit('b.txt', 'mine')
  expect((await work.cli('task', 'ship', id, '-y')).stderr).toMatch(/conflicts in "b\.txt"/)
  work.git('reset', '--hard', 'HEAD^')
  work.commit('clash.txt', 'clash')
  const tip = work.git('rev-parse', 'main')
  await laptop.client.personaEdit({ name: 'forge', run: 'rm clash.txt' })
  await expectClosed(work.cli('task', 'ship', id, '-y'), /merged tree fails test/)
  expect(work.git('rev-parse', 'main')).toBe(tip)

  expect(await work.task(id)).toMatchObject({ state: 'ready', round: 2, files: ['b.txt', 'clash.txt'] })
  work.commit('more.txt', 'more')
  work.git('switch', '-c', 'elsewhere')
  expect((await work.cli('task', 'ship', id, '-y')).status).toBe(0)
  expect(work.git('ls-tree', '--name-only', 'main').split('\n')).toEqual([
    'a.txt',
    'b.txt',
    'crewmesh.yaml',
    'more.txt',
    'other.txt',
  ])
  expect((await laptop.client.verdictCheck({ cwd: work.cwd, subject: 'main' })).checks).toMatchObject([
    { state: 'passed' },
  ])
})

test('it waits for every reviewer, and a REJECT from across a partition contests what was shipped', async () => {
  const [laptop, desk] = await startCrew('laptop', 'desk')
  const slow = turnstile()
  const work = await workOn(
    laptop,
    { 'a.txt': 'a' },
    [laptop, engineer('echo b > a.txt'), reviewer('drift', 'x', slow.command)],
    [desk],
  )
  const id = await work.newTask()
  await slow.entered()
  await laptop.client.verdict({ result: 'PASS', reason: 'Fine.', subject: id })
  await expectClosed(work.cli('task', 'ship', id, '-y'), /Waiting for drift/)
  slow.open()
  await work.task(id)
  await converged(laptop, desk)

  await laptop.stop()
  await desk.client.verdict({ result: 'REJECT', reason: 'It leaks.', subject: id })
  expect((await desk.client.taskShow({ id })).gate).not.toBe(null)
  await desk.stop()
  await laptop.start()
  expect((await laptop.client.taskShip({ id })).state).toBe('shipped')
  await desk.start()
  await converged(laptop, desk)
  for (const { client } of [laptop, desk]) expect((await client.taskShow({ id })).state).toBe('contested')
  await expect.poll(() => mailOf(laptop)).toContain('is contested')
  expect((await work.cli('verdict', 'check')).status).toBe(3)
})

test('a hold starts nothing more, and a cancel releases whoever is at work', async () => {
  const [laptop] = await startCrew('laptop')
  const [building, reviewing] = [turnstile(), turnstile()]
  const work = await workOn(laptop, { a: 'a' }, [
    laptop,
    engineer(`${building.command}; echo b > a`),
    reviewer('drift', 'x', reviewing.command),
  ])
  const id = await work.newTask()
  await building.entered()
  await work.cli('task', 'hold', id, 'Not now')
  building.open()
  const states = async () => (await laptop.client.assignments()).map(({ state }) => state)
  await expect.poll(states).toEqual(['done'])
  expect(await work.task(id)).toMatchObject({ state: 'held', reason: 'Not now', round: 0 })
  await work.cli('task', 'advance', id)
  await reviewing.entered()
  await work.cli('task', 'cancel', id)
  await expect.poll(states).toEqual(['done', 'released'])
  expect((await work.cli('task', 'ship', id, '-y')).status).toBe(1)
})

test('a rework that undoes the change can be tried again, and only the latest request ships it', async () => {
  const [laptop] = await startCrew('laptop')
  const wavers = 'case "$(cat)" in *third*) echo c;; *second*) echo a;; *) echo b;; esac > a.txt'
  const work = await workOn(laptop, { 'a.txt': 'a\n' }, [laptop, engineer(wavers), reviewer('drift', 'x')])
  const id = await work.newTask()
  await work.task(id)
  const [earlier] = await laptop.client.approvals()
  await work.cli('task', 'advance', id, 'second')
  expect((await work.task(id)).reason).toContain('does not differ')
  await work.cli('task', 'advance', id, 'third')
  expect(await work.task(id)).toMatchObject({ state: 'ready', round: 2 })

  expect((await work.cli('approve', earlier.id)).stderr).toContain('No request with the id')
  expect((await work.cli('approve', id)).stderr).toContain('That is a task')
  expect(work.read('a.txt')).toBe('a\n')
  await laptop.client.approve({ id: (await laptop.client.approvals())[0].id })
  expect(work.read('a.txt')).toBe('c\n')
})

test('words that come during review send the change back, and a flaky check runs again once withdrawn', async () => {
  const [laptop] = await startCrew('laptop')
  const slow = turnstile()
  const rules = { ...checked, 'crewmesh.yaml': 'checks: test\nrounds: 2' }
  const work = await workOn(laptop, rules, [
    laptop,
    engineer('echo b >> a.txt'),
    tester,
    reviewer('drift', 'x', slow.command),
  ])
  const id = await work.newTask()
  await slow.entered()
  await laptop.client.personaEdit({ name: 'test', run: 'false' })
  await work.cli('task', 'advance', id, 'Keep the old name')
  slow.open()
  expect(await work.task(id)).toMatchObject({ state: 'blocked', round: 2 })

  await laptop.client.personaEdit({ name: 'test', run: 'true' })
  await laptop.client.verdictWithdraw(
    (await laptop.client.verdictList())
      .filter(({ result }) => result === 'REJECT')
      .map(({ id }) => ({ id }))[0],
  )
  await work.cli('task', 'advance', id)
  expect(await work.task(id)).toMatchObject({ state: 'ready', round: 2 })
})

test('a waived check still runs on a merged tree, if it can', async () => {
  const [laptop] = await startCrew('laptop')
  const work = await workOn(laptop, checked, [laptop, engineer('echo b > a.txt'), reviewer('drift', 'x')])
  const id = await work.newTask()
  await work.task(id)
  await work.cli('task', 'waive', id, 'test', 'Nobody runs it')
  expect((await work.task(id)).state).toBe('ready')
  await laptop.client.personaAdd(tester)
  work.commit('other.txt', 'BUG')
  await expectClosed(work.cli('task', 'ship', id, '-y'), /merged tree fails test/)
})
