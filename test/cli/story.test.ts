import { execFileSync } from 'node:child_process'
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { runCli, startCli } from '../support/cli.ts'
import { converged, loopback, startCrew, TestStation, temporaryFolder } from '../support/stations.ts'

const anId = expect.stringMatching(/^[0-9a-f]{16,}$/)

test('a lead on one station summons a tester on another, by the command line alone', async () => {
  const cwd = temporaryFolder()
  const [buildbox, laptop] = [new TestStation('buildbox'), new TestStation('laptop')]
  const onBuildbox = (...args: string[]) => runCli(args, { home: buildbox.home })
  const onLaptop = (...args: string[]) => runCli(args, { home: laptop.home, cwd })
  execFileSync('git', ['init', '--quiet'], { cwd })
  mkdirSync(join(cwd, 'src/api'), { recursive: true })
  writeFileSync(join(cwd, 'src/api/auth.ts'), 'bug\n')
  writeFileSync(join(cwd, '.env'), 'KEY=1\n')

  const founded = await onBuildbox('init', '--crew', 'acme', '--station', 'buildbox', '--listen', loopback)
  expect(founded.stdout).toMatch(/crewmesh-recovery-[0-9a-f]{64}/)
  const invited = await onBuildbox('invite')
  expect(invited.stdout).toMatch(/^\S+\n$/)
  expect(invited.stderr).toMatch(/able to read.*only on this machine/s)
  const joined = await onLaptop(
    'join',
    invited.stdout.trim(),
    '--station',
    'laptop',
    '--listen',
    loopback,
    '--json',
  )
  expect(joined.json).toMatchObject({ crew: 'acme', station: 'laptop' })

  const definition = ['--role', 'tester', '--owns', 'api=src/api/**', '--setup', 'echo ready']
  const added = await onBuildbox(
    'persona',
    'add',
    'harbor',
    ...definition,
    '--run',
    'cat; grep fixed src/api/*',
  )
  expect(added.stdout).toContain('laptop may now run code on buildbox')
  await expect
    .poll(async () => (await onLaptop('list', '--json')).json)
    .toMatchObject([
      { name: 'harbor', station: 'buildbox', role: 'tester', owns: ['api=src/api/**'], state: 'idle' },
    ])

  const rejected = await onLaptop('summon', '--owner', 'src/api/auth.ts', 'check my change', '--wait')
  expect(rejected.stdout).toMatch(/^ready\ncheck my change\n+REJECT from harbor@buildbox/)
  expect(rejected.stderr).toMatch(/Held back.*\.env/)
  expect(rejected.status).toBe(3)
  expect(await onLaptop('verdict', 'check', '--json')).toMatchObject({ status: 3, json: { ok: false } })

  // While the host is off the summons waits, and neither a time limit nor Ctrl-C cancels it.
  writeFileSync(join(cwd, 'src/api/auth.ts'), 'fixed\n')
  expect((await onBuildbox('stop', '--json')).json).toEqual({ wasRunning: true })
  const waiting = await onLaptop('summon', 'harbor', '--timeout', '50ms', '--json')
  expect(waiting).toMatchObject({ status: 1, json: { id: anId, state: 'queued', heldBack: ['.env'] } })
  const { id } = waiting.json
  const watching = startCli(['wait', id], { home: laptop.home })
  await expect.poll(watching.stderr).toContain('buildbox is offline')
  watching.child.kill('SIGINT')
  expect(await watching.finished).toMatchObject({
    status: 130,
    stderr: expect.stringContaining(`crewmesh wait ${id.slice(0, 8)}`),
  })
  const unsent = await onLaptop('message', 'operator@buildbox', 'hi', '--wait', '--timeout', '50ms', '--json')
  expect(unsent).toMatchObject({ status: 1, json: { state: 'queued' } })

  const foreground = startCli(['start', '--foreground'], { home: buildbox.home })
  const passed = await onLaptop('wait', id.slice(0, 8), '--json')
  const outcome = { state: 'done', verdict: 'PASS', report: anId, tree: anId, branch: null }
  expect(passed).toMatchObject({
    status: 0,
    json: { id, persona: 'harbor', station: 'buildbox', ...outcome },
  })
  expect(passed.stderr).toContain('fixed\n')
  expect((await onLaptop('verdict', 'check')).status).toBe(0)
  expect((await onLaptop('delivery', unsent.json.id, '--wait', '--json')).json.state).toBe('stored')
  expect((await onBuildbox('verdict', 'list', '--json')).json).toMatchObject([
    { id: anId, by: 'harbor@buildbox', result: 'REJECT', reason: expect.stringContaining('status 1') },
    { result: 'PASS', subject: passed.json.tree },
  ])

  const own = await onLaptop('verdict', 'reject', 'too terse', '--json')
  expect(own).toMatchObject({ status: 0, json: { by: 'operator@laptop', result: 'REJECT' } })
  expect((await onLaptop('verdict', 'check')).status).toBe(3)
  await onLaptop('verdict', 'withdraw', own.json.id)
  expect((await onLaptop('verdict', 'check')).status).toBe(0)

  await onBuildbox(
    'persona',
    'edit',
    'harbor',
    '--role',
    'worker',
    '--owns',
    '',
    '--run',
    'echo new > added.txt',
  )
  expect((await onBuildbox('persona', 'show', 'harbor', '--json')).json).toMatchObject({
    owns: [],
    setup: 'echo ready',
  })
  const changed = (await onLaptop('summon', 'harbor', '--wait', '--json')).json
  expect(changed.branch).toMatch(/^crew\/harbor-/)
  expect((await onLaptop('diff', changed.id)).stdout).toMatch(/added\.txt.*\n\+new\n$/s)
  expect((await onLaptop('apply', changed.id, '--json')).json.files).toEqual(['added.txt'])
  expect(readFileSync(join(cwd, 'added.txt'), 'utf8')).toBe('new\n')
  expect((await onLaptop('assignments')).stdout).toMatch(
    /^ID .*\n.*REJECT +check my change\n.*PASS\n.*crew\/harbor/,
  )

  expect((await onBuildbox('status', '--json')).json).toMatchObject({
    pid: foreground.child.pid,
    records: expect.any(Number),
    digest: anId,
    stations: [
      { name: 'buildbox', online: true },
      { name: 'laptop', online: true },
    ],
  })
  foreground.child.kill('SIGINT')
  expect((await foreground.finished).status).toBe(0)
  expect(await onBuildbox('status', '--json')).toMatchObject({
    status: 1,
    json: { error: { code: 'station-stopped' } },
  })
})

test("a newcomer's work waits for approval, streams as it runs, and fails the wait if denied or released", async () => {
  const [host] = await startCrew('host')
  await host.client.personaAdd({ name: 'slow', run: 'echo begun; tail -f /dev/null' })
  const guest = await new TestStation('guest').join(host)
  await converged(host, guest)
  const onHost = (...args: string[]) => runCli(args, { home: host.home })

  const summonAnd = async (answer: 'approve' | 'deny') => {
    const watching = startCli(['summon', 'slow', '--wait'], { home: guest.home })
    await expect.poll(watching.stderr).toContain('Waiting for the operator of host')
    const { json } = await onHost('approvals', '--json')
    expect(json).toMatchObject([
      { id: anId, kind: expect.any(String), from: 'operator@guest', summary: expect.any(String) },
    ])
    await onHost(answer, json[0].id)
    return watching
  }
  const denied = await summonAnd('deny')
  expect(await denied.finished).toMatchObject({
    status: 1,
    stdout: expect.stringContaining('slow@host: refused'),
  })

  const approved = await summonAnd('approve')
  await expect.poll(approved.stdout).toBe('begun\n')
  expect((await onHost('screen', 'slow')).stdout).toBe('begun\n')
  const released = await runCli(['release', 'slow', '--json'], { home: guest.home })
  expect(released.json).toMatchObject([{ state: 'released' }])
  expect((await approved.finished).status).toBe(1)
})
