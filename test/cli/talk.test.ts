import { randomBytes } from 'node:crypto'
import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { limits } from '../../src/base/limits.ts'
import { runCli, startCli } from '../support/cli.ts'
import { startCrew, temporaryFolder } from '../support/stations.ts'
import { onTerminal } from './terminal.ts'

const codes = '\x1b[2J\x1b]0;title\x07\x9b31m\u202e\r'
const hasCodes = (shown: string) => [...'\x1b\x07\x9b\u202e\r'].some((code) => shown.includes(code))

test('awkward text arrives whole, is shown harmlessly, and cannot pass for a line of ours', async () => {
  const [{ home, client }] = await startCrew('solo')
  const forged = '12:00:00  operator@boss → operator@solo  message 00000000'
  const text = `${codes}\n${forged}\n${' '.repeat(56)}${forged}\n\`id\` $(id) "'🙂\n\n`.repeat(600)
  const sent = await runCli(['message', 'operator', '-', '--json'], { home, input: text })
  expect(sent.json).toEqual({ id: expect.any(String), state: 'stored' })

  const asJson = await runCli(['inbox', '--json'], { home })
  expect(asJson.json).toEqual([
    { id: sent.json.id, from: 'operator@solo', to: 'operator@solo', text, time: expect.any(String) },
  ])
  expect(asJson.stdout).not.toSatisfy(hasCodes)
  expect((await runCli(['inbox', '--json'], { home })).json).toEqual([])

  for (const args of [
    ['inbox', '--all'],
    ['history', '--limit', '1'],
  ]) {
    const { stdout } = await runCli(args, { home, env: { ...onTerminal, NO_COLOR: '1' } })
    const [heading, ...body] = stdout.trimEnd().split('\n')
    expect(heading).toContain('operator@solo')
    expect(body[0]).toBe('  │ \\x1b[2J\\x1b]0;title\\x07\\x9b31m\\u202e')
    expect(body.filter((row) => !row.startsWith('  │') || row.length > 60)).toEqual([])
    expect(stdout).not.toSatisfy(hasCodes)
  }

  await client.personaAdd({ name: 'echo', run: 'cat', owns: [`api=a${codes}b`] })
  await client.memoryAdd({ persona: 'echo', text: codes })
  const { id } = await client.summon({ persona: 'echo', task: `a${codes}b` })
  for (const args of [
    ['wait', id],
    ['report', 'read', id],
    ['screen', 'echo'],
    ['assignments'],
    ['list'],
    ['persona', 'show', 'echo'],
    ['memory', 'search', 'echo'],
    ['message', `a${codes}b`, 'hi'],
  ]) {
    const { stdout, stderr } = await runCli(args, { home, env: { ...onTerminal, NO_COLOR: '1' } })
    expect(stdout + stderr, args[0]).toContain('\\x1b[2')
    expect(stdout + stderr, args[0]).not.toSatisfy(hasCodes)
  }

  expect((await runCli(['status'], { home, env: onTerminal })).stdout).toContain('\x1b[32monline')
  expect((await runCli(['status'], { home })).stdout).toMatch(/ online /)
})

test('mail, history and memory', async () => {
  const [{ home, client }] = await startCrew('solo')
  const run = (...args: string[]) => runCli(args, { home })
  await client.personaAdd({ name: 'forge', run: 'true' })

  const first = await run('message', 'forge', 'hello', '--key', 'once', '--json')
  expect(first.stderr).toMatch(/forge@solo is not running.*crewmesh summon forge@solo/)
  expect((await run('message', 'forge', 'hello', '--key', 'once', '--json')).json.id).toBe(first.json.id)
  expect(await run('message', 'froge', 'hello')).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('forge@solo'),
  })
  expect(await run('message', 'forge', ' ', '--json')).toMatchObject({
    status: 2,
    json: { error: { code: 'usage' } },
  })
  const unanswered = await run('message', 'forge', 'there?', '--await-reply', '--timeout', '10ms', '--json')
  expect(unanswered).toMatchObject({ status: 1, json: { reply: null } })

  const asking = startCli(['message', 'forge', 'ready?', '--await-reply', '--json'], { home })
  await expect.poll(asking.stderr).toMatch(/an answer to \w+/)
  const asked = asking.stderr().match(/an answer to (\w+)/)?.[1]
  await client.personaEdit({ name: 'forge', run: `crewmesh message operator yes --reply ${asked}` })
  await client.summon({ persona: 'forge' })
  expect(await asking.finished).toMatchObject({
    status: 0,
    json: { reply: { from: 'forge@solo', text: 'yes' } },
  })

  // Stdin stays open, so only the limit can end this.
  const endless = startCli(['message', 'operator', '-', '--json'], { home })
  endless.child.stdin.write('x'.repeat(limits.textBytes + 1))
  expect(await endless.finished).toMatchObject({ status: 1, json: { error: { code: 'too-large' } } })

  const following = startCli(['inbox', '--follow', '--json'], { home })
  const texts = Array.from({ length: 40 }, (_, index) => `${index} ${'x'.repeat(50_000)}`)
  await Promise.all(texts.map((text) => client.message({ to: 'operator', text })))
  await expect.poll(() => following.stdout().split('\n').length).toBe(42)
  expect(
    following
      .stdout()
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line).text),
  ).toEqual(['yes', ...texts])

  expect((await run('history', '--json')).json).toEqual(await client.history())
  const recent = await run('history')
  expect(recent.stdout.match(/^\d/gm)).toHaveLength(limits.recentRows)
  expect(recent.stderr).toContain('--limit')

  const unread = startCli(['history', '--follow', '--json'], { home })
  unread.child.stdout.once('data', () => unread.child.stdout.destroy())
  expect(await unread.finished).toMatchObject({ status: 0, stderr: '' })

  const { id } = (
    await run('memory', 'add', 'forge', 'use a fixed clock', '--priority', '8', '--pin', '--json')
  ).json
  await run('memory', 'edit', id, 'use a fake clock')
  expect((await run('memory', 'search', 'forge', 'clocks', '--json')).json).toMatchObject([
    { id, text: 'use a fake clock', priority: 8, pinned: true, score: expect.any(Number) },
  ])
  expect((await run('memory', 'edit', id, '--no-pin', '--json')).json.pinned).toBe(false)
  await run('memory', 'forget', id)
  expect((await run('memory', 'search', 'forge', '--json')).json).toEqual([])
})

test('reports keep their exact bytes, and can be read while stdin is still open', async () => {
  const [{ home }] = await startCrew('solo')
  const cwd = temporaryFolder()
  const run = (...args: string[]) => runCli(['report', ...args], { home, cwd })
  const bytes = randomBytes(3_000_000)
  writeFileSync(join(cwd, 'core.bin'), bytes)

  const { id } = (await run('send', 'operator', 'core.bin', '--json')).json
  expect((await run('read', id)).bytes.equals(bytes)).toBe(true)
  expect((await run('read', id, '--json')).json.base64 === bytes.toString('base64')).toBe(true)
  for (const unreadable of ['absent', '.'])
    expect(await run('send', 'operator', unreadable, '--json')).toMatchObject({
      status: 1,
      json: { error: { code: 'unreadable' } },
    })
  expect((await run('list', '--json')).json).toMatchObject([
    { id, from: 'operator@solo', topic: 'core.bin', bytes: bytes.length },
  ])

  const writer = startCli(['report', 'send', 'operator', '-', '--json'], { home })
  await expect.poll(writer.stderr).toMatch(/Report \w+ is open/)
  const liveId = writer.stderr().split(' ')[1] ?? ''
  const reader = startCli(['report', 'read', liveId, '--follow'], { home })
  writer.child.stdin.write('one\n')
  await expect.poll(reader.stdout).toBe('one\n')
  writer.child.stdin.end('two')
  expect((await writer.finished).json).toEqual({ id: liveId, bytes: 7 })
  expect(await reader.finished).toMatchObject({ status: 0, stdout: 'one\ntwo' })
})
