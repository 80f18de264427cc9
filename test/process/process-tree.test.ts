import { describe, expect, test } from 'vitest'
import { processTable, type RunningProcess, tableFromPs } from '../../src/host/process/process-table.ts'
import { ProcessTree } from '../../src/host/process/process-tree.ts'
import { askPs, firstLine, isRunning, startOutsider } from './observe.ts'

// No test can make the system reuse a pid, so these tables are made up.
describe('a recycled pid', () => {
  const entry = (pid: number, group: number, started: number, parent = 1): RunningProcess => ({
    pid,
    parent,
    group,
    started,
    hasVariable: async () => false,
  })

  async function membersAtEachLook(...looks: RunningProcess[][]): Promise<number[][]> {
    const tree = new ProcessTree(async () => looks.shift() ?? [], 'mark', { pid: 100, started: 5 })
    const members = []
    while (looks.length > 0) members.push((await tree.living()).map(({ pid }) => pid))
    return members
  }

  test('does not make its new session part of the family', async () => {
    expect(await membersAtEachLook([entry(100, 100, 9), entry(101, 100, 9, 100)])).toEqual([[]])
  })

  test('is not trusted once its session has been seen empty', async () => {
    expect(await membersAtEachLook([entry(101, 100, 6)], [], [entry(102, 100, 9)])).toEqual([[101], [], []])
  })

  test('is not taken for the member that had it before', async () => {
    const withParent = [entry(100, 100, 5), entry(101, 101, 6, 100)]
    const looks = await membersAtEachLook(withParent, [entry(101, 101, 6)], [entry(101, 101, 9)])
    expect(looks).toEqual([[100, 101], [101], []])
  })
})

// macOS uses `ps`, which can be tried on Linux too.
describe.each([
  ["this system's table", processTable],
  ['the table from ps', tableFromPs],
])('%s', (_, table) => {
  test('tells parent, group, start and environment', async () => {
    const script = 'console.log(); setTimeout(() => {}, 300_000)'
    const { pid, stdout } = startOutsider('env', 'COLOUR=red', process.execPath, '-e', script)
    await firstLine(stdout)
    const [found] = await table(pid)
    const [self] = await table(process.pid)
    expect(found).toMatchObject({ pid, parent: process.pid, group: pid })
    expect(found?.started).toBeGreaterThanOrEqual(Number(self?.started))
    expect(await found?.hasVariable('COLOUR=red')).toBe(true)
    expect(await found?.hasVariable('COLOUR=re')).toBe(false)
  })

  test('leaves out a zombie', async () => {
    const parent = startOutsider('sh', '-c', 'sleep 300 & echo $!; exec sleep 301')
    const child = Number(await firstLine(parent.stdout))
    // Unlike the shell that it replaces, `sleep` never reaps.
    await expect.poll(() => askPs('command', parent.pid)).toBe('sleep 301')
    process.kill(child, 'SIGKILL')
    await expect.poll(() => isRunning(child)).toBe(false)

    expect(() => process.kill(child, 0)).not.toThrow()
    const pids = (await table()).map(({ pid }) => pid)
    expect(pids).toContain(parent.pid)
    expect(pids).not.toContain(child)
  })
})
