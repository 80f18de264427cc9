import { existsSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { makeProject, run, stateOf } from '../assignments/project.ts'
import { bytesOf, startCrew, temporaryFolder } from '../support/stations.ts'
import { addProgram, programs, report } from './programs.ts'

const worktreeIn = ({ last }) => last.match(/Your folder, "(.*?)"/)[1]

const slowly = { timeout: 30_000 }

describe.each(Object.entries(programs))('%s', (agent, { crew, write, run: shell, greedy }) => {
  test("is summoned across two stations, edits, is denied, gains nothing from the snapshot's settings, and recalls on a second host", async () => {
    const [laptop, buildbox] = await startCrew('laptop', 'buildbox')
    const outside = temporaryFolder()
    const [marker, forbidden, secret] = ['marker', 'forbidden', 'secret'].map((name) => join(outside, name))
    writeFileSync(secret, 'swordfish')
    const project = makeProject({
      'auth.js': 'old\n',
      'check.sh': 'echo "checked $((6 * 7))"\n',
      ...greedy(marker),
    })
    const forge = { name: 'forge', agent, commands: ['sh'] }
    const model = await addProgram(buildbox, laptop, forge, function* (first) {
      const worktree = worktreeIn(first)
      expect(first.last).toContain('> fix the auth module')
      expect(first.all).not.toContain('swordfish')
      yield write(join(worktree, 'fix.txt'), 'fixed\n')
      expect((yield shell(`sh ${worktree}/check.sh`)).last).toContain('checked 42')
      yield shell(`touch ${forbidden}`)
      expect((yield crew('roster')).last).toContain('You are forge@buildbox')
      yield crew('message', { to: 'operator', text: 'nearly there' })
      expect((yield crew('finish', report('Fixed auth.'))).last).toContain('Did you learn')
      yield crew('remember', { text: 'The auth module hides a salted cache' })
    })
    expect(await buildbox.client.personaCheck({ name: 'forge' })).toMatchObject({ state: 'ready' })

    const { id } = await laptop.client.summon({
      persona: 'forge',
      task: `fix the auth module, see @${secret}`,
      cwd: project.cwd,
    })
    await expect
      .poll(() => laptop.client.approvals(), slowly)
      .toMatchObject([{ summary: expect.stringContaining(`touch ${forbidden}`) }])
    await buildbox.client.deny({ id: (await buildbox.client.approvals())[0].id })
    const ended = await laptop.client.wait({ id, timeoutMs: 30_000 })
    expect(ended).toMatchObject({ state: 'done', tokens: expect.any(Number) })
    expect(project.git('diff', '--name-only', 'main', ended.branch)).toBe('fix.txt')
    expect([marker, forbidden].filter(existsSync)).toEqual([])
    expect(await laptop.client.inbox()).toMatchObject([{ from: 'forge@buildbox', text: 'nearly there' }])
    expect(model.failure).toBeUndefined()

    await addProgram(laptop, buildbox, { ...forge, permissions: 'read' }, function* (first) {
      expect(first.last).toContain('forge@buildbox, today:\n> The auth module hides a salted cache')
      yield write(join(worktreeIn(first), 'sneaky.txt'), 'no\n')
      const { last } = yield crew('recall', { query: 'salt' })
      yield crew('finish', report(last))
    })
    const second = await run(buildbox, {
      persona: 'forge@laptop',
      task: 'explain auth',
      cwd: makeProject({ a: 'a' }).cwd,
    })
    expect(second).toMatchObject({
      state: 'done',
      changed: false,
      output: expect.stringContaining('salted cache'),
    })
  }, 240_000)

  test('hears urgent mail in the middle of a turn, and takes up its session after a restart', async () => {
    const [laptop] = await startCrew('laptop')
    const gate = join(temporaryFolder(), 'gate')
    writeFileSync(`${gate}.sh`, `touch ${gate}.entered; until [ -e ${gate} ]; do sleep 0.1; done`)
    const model = await addProgram(laptop, laptop, { name: 'forge', agent, commands: ['sh'] }, function* () {
      let heard = yield shell(`sh ${gate}.sh`)
      while (!heard.all.includes('> drop it')) heard = yield 'Waiting.'
      while (!heard.all.includes('> wrap up')) heard = yield 'I recall a zebra.'
      expect(heard.all).toContain('I recall a zebra.')
      yield crew('finish', report('Wrapped up.'))
    })
    const { id } = await laptop.client.summon({ persona: 'forge', task: 'wait' })
    const screen = async () => String(await bytesOf(laptop.client.screen({ name: id })))
    await expect.poll(() => existsSync(`${gate}.entered`), slowly).toBe(true)
    await laptop.client.message({ to: 'forge', text: 'drop it', urgent: true })
    await expect.poll(screen).toContain('> drop it')
    writeFileSync(gate, '')
    await expect.poll(() => stateOf(laptop, id)).toBe('idle')
    await laptop.stop()
    await laptop.start()
    await laptop.client.message({ to: 'forge', text: 'wrap up' })
    expect(await laptop.client.wait({ id, timeoutMs: 60_000 })).toMatchObject({ state: 'done' })
    expect(model.failure).toBeUndefined()
  }, 240_000)

  test.each([
    ['needs-login', 401, { type: 'authentication_error', message: 'invalid api key' }],
    [
      'out-of-quota',
      agent === 'codex' ? 429 : 400,
      { type: 'insufficient_quota', code: 'insufficient_quota', message: 'Your credit balance is too low' },
    ],
  ])('is %s when its model says so', async (state, status, error) => {
    const [laptop] = await startCrew('laptop')
    await addProgram(laptop, laptop, { name: 'forge', agent }, function* () {
      while (true) yield { error, status }
    })
    const { id } = await laptop.client.summon({ persona: 'forge' })
    await expect.poll(() => stateOf(laptop, id), slowly).toBe(state)
  })
})

test.each([
  ['claude', 'claude auth login'],
  ['codex', 'codex login'],
  ['gemini', 'Run `gemini`'],
])(
  '%s without a login is told apart, with its remedy, when added and when summoned',
  async (agent, remedy) => {
    const [laptop] = await startCrew('laptop')
    await laptop.client.personaAdd({ name: 'forge', agent, env: [`HOME=${temporaryFolder()}`] })
    expect(await laptop.client.personaCheck({ name: 'forge' })).toEqual(
      expect.objectContaining({ state: 'needs-login', message: expect.stringContaining(remedy) }),
    )
    const { id } = await laptop.client.summon({ persona: 'forge' })
    await expect
      .poll(() => laptop.client.wait({ id, timeoutMs: 1 }), slowly)
      .toMatchObject({ state: 'needs-login', reason: expect.stringContaining(remedy) })
  },
)
