import { spawnSync } from 'node:child_process'
import { readdirSync } from 'node:fs'
import { join } from 'node:path'
import { buffer, text } from 'node:stream/consumers'
import { describe, expect, onTestFinished, test } from 'vitest'
import { type Supervised, supervise, superviseShell } from '../../src/host/process/index.ts'
import { firstLine, isRunning, killAfterTest, startOutsider } from './observe.ts'

const place = { cwd: '/', env: { PATH: process.env.PATH ?? '' } }
const stubbornTree = join(import.meta.dirname, 'stubborn-tree.js')

function stoppedAfterTest(supervised: Supervised): Supervised {
  onTestFinished(supervised.stop)
  return supervised
}
const shell = (command: string) => superviseShell({ command, ...place }).then(stoppedAfterTest)
const node = (...args: string[]) =>
  supervise({ program: process.execPath, args, ...place }).then(stoppedAfterTest)

describe('running', () => {
  test('a program gets its arguments, folder and environment, and has separate streams', async () => {
    const args = ['-c', 'echo "$0 $COLOUR $(pwd)"; cat >&2; exit 7', '$(two words)']
    const program = await supervise({
      program: 'sh',
      args,
      cwd: '/usr',
      env: { ...place.env, COLOUR: 'red' },
    })
    program.stdin.end('briefing')
    expect(await program.ended).toEqual({ code: 7, signal: null })
    expect(await text(program.stdout)).toBe('$(two words) red /usr\n')
    expect(await text(program.stderr)).toBe('briefing')
  })

  test("a shell command's two streams keep their order", async () => {
    const command = await shell('for n in $(seq 200); do echo out $n; echo error $n >&2; done')
    const lines = Array.from({ length: 200 }, (_, index) => `out ${index + 1}\nerror ${index + 1}\n`)
    expect(await text(command.stdout)).toBe(lines.join(''))
    expect(await text(command.stderr)).toBe('')
  })

  test('a syntax error is part of the output', async () => {
    const command = await shell('echo "unclosed')
    expect(await text(command.stdout)).toMatch(/syntax error|unexpected EOF/i)
    expect((await command.ended).code).toBe(2)
  })

  test('a shell command can open its streams by name', async () => {
    const command = await shell('cat /dev/stdin >/dev/stderr')
    command.stdin.end('briefing')
    expect(await text(command.stdout)).toBe('briefing')
  })

  test('output larger than any buffer arrives whole', async () => {
    const command = await shell('head -c 20000000 /dev/zero')
    expect((await buffer(command.stdout)).length).toBe(20_000_000)
  })

  test('input that is never read does no harm', async () => {
    const command = await shell('exec <&-; echo closed; sleep 300')
    await firstLine(command.stdout)
    const failure = await new Promise((resolve) => command.stdin.write(Buffer.alloc(1_000_000), resolve))
    expect(failure).toMatchObject({ code: 'EPIPE' })
  })

  test.each([
    [{ program: 'no-such-program' }, 'no-such-program: it was not found'],
    [{ program: stubbornTree }, 'permission was denied'],
    [{ cwd: '/no/such/folder' }, '/no/such/folder does not exist'],
    [{ args: ['\0'] }, 'null bytes'],
  ])('what cannot start says why: %j', async (change, reason) => {
    await expect(supervise({ program: 'true', args: [], ...place, ...change })).rejects.toMatchObject({
      code: 'missing-program',
      message: expect.stringContaining(reason),
    })
  })

  test('no watchdog or descriptor is left once programs have ended or failed to start', async () => {
    const watchdogs = () =>
      spawnSync('ps', ['axww', '-o', 'ppid=', '-o', 'command='], { encoding: 'utf8' })
        .stdout.split('\n')
        .filter((row) => Number.parseInt(row, 10) === process.pid && row.includes('crewmesh-watchdog'))
    const descriptors = () => readdirSync('/dev/fd').length
    const before = descriptors()

    const commands = await Promise.all(Array.from({ length: 10 }, () => shell('sleep 300')))
    expect(watchdogs().length).toBeGreaterThanOrEqual(10)
    await Promise.all(commands.map((command) => command.stop()))
    await expect(superviseShell({ ...place, command: 'true', cwd: '/no/such/folder' })).rejects.toThrow()

    await expect.poll(watchdogs).toEqual([])
    await expect.poll(descriptors).toBeLessThanOrEqual(before)
  })
})

describe('ending', () => {
  test('a background child is ended when its program exits', async () => {
    const command = await shell('sleep 300 & echo $!')
    expect(await command.ended).toEqual({ code: 0, signal: null })
    expect(isRunning(Number(await firstLine(command.stdout)))).toBe(false)
  })

  test('a program may tidy up after SIGTERM, and may be stopped again', async () => {
    const command = await shell(`trap 'sleep 0.3 && exit 5; exit 6' TERM; echo ready; read -r _`)
    await firstLine(command.stdout)
    await Promise.all([command.stop(), command.stop()])
    await command.stop()
    expect(await command.ended).toEqual({ code: 5, signal: null })
  })

  test('stopping ends a stubborn tree, and spares strangers and other programs of the same name', async () => {
    const stranger = startOutsider('sleep', '300')
    const neighbour = await shell('exec sleep 300')
    const tree = await node(stubbornTree)
    const pids: number[] = JSON.parse(await firstLine(tree.stdout))
    killAfterTest(pids)
    expect(pids.filter(isRunning)).toHaveLength(5)

    await tree.stop()

    expect(pids.filter(isRunning)).toEqual([])
    expect(await tree.ended).toEqual({ code: null, signal: 'SIGKILL' })
    expect([stranger.pid, neighbour.pid].map(isRunning)).toEqual([true, true])
  })

  test("a stubborn tree does not outlive its station's SIGKILL by ten seconds", async () => {
    const script = join(import.meta.dirname, 'stand-in-station.ts')
    const station = startOutsider(process.execPath, '--import', 'tsx', script, process.execPath, stubbornTree)
    const pids: number[] = JSON.parse(await firstLine(station.stdout))
    killAfterTest(pids)
    const stranger = startOutsider('sleep', '300')
    expect(pids.filter(isRunning)).toHaveLength(5)

    process.kill(-station.pid, 'SIGKILL')

    await expect.poll(() => pids.filter(isRunning), { timeout: 10_000, interval: 200 }).toEqual([])
    expect(isRunning(stranger.pid)).toBe(true)
  })

  test('output ends even if an untraceable descendant holds it open', async () => {
    const program = await node(
      '-e',
      `const child = child_process.spawn('/bin/sleep', ['300'], { detached: true, env: {}, stdio: 'inherit' })
      child.unref()
      console.log(child.pid)`,
    )
    const pid = Number(await text(program.stdout))
    killAfterTest([pid])
    expect(isRunning(pid)).toBe(true)
  })
})
