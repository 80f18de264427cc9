import { chmodSync, existsSync, readdirSync, renameSync, rmSync, symlinkSync, truncateSync } from 'node:fs'
import { describe, expect, test } from 'vitest'
import { limits } from '../../src/base/limits.ts'
import { Repository, temporaryFolder } from '../support/repository.ts'
import { failure, HandOff, lines } from './hand-off.ts'

test('ignored files survive to the next assignment of that persona, and nothing else does', async () => {
  const [handOff] = await HandOff.of({ '.gitignore': 'node_modules', a: '1', 'src/b': '1', 'lib/c': '1' })
  const first = await handOff.open()
  first.folder.write({
    'node_modules/x': '1',
    a: '2',
    stray: '1',
    'src/.gitignore': 'hidden',
    'src/hidden': '1',
  })
  first.folder.git('init', 'src')
  first.folder.git('config', 'alias.left', 'status')
  renameSync(first.folder.file('lib'), first.folder.file('node_modules/lib'))
  symlinkSync('node_modules/lib', first.folder.file('lib'))
  await first.worktree.close()

  expect(existsSync((await handOff.open({ persona: 'harbor' })).folder.file('node_modules'))).toBe(false)
  const { folder } = await handOff.open()
  expect(folder.git('status', '--porcelain', '--ignored')).toBe('!! node_modules/')
  expect([folder.read('a'), folder.read('lib/c'), folder.read('node_modules/x')]).toEqual(['1', '1', '1'])
  expect(readdirSync(folder.file('src'))).toEqual(['b'])
  expect(() => folder.git('left')).toThrow()
})

describe('collecting', () => {
  test('takes what the persona committed and what it did not, with or without its .git', async () => {
    const [handOff] = await HandOff.of({ '.gitignore': 'out', a: '1' })
    const { summary, change } = await handOff.assign((folder) => {
      folder.commit({ a: '2' })
      folder.git('gc', '--prune=now')
      folder.write({ b: '1', out: '1', '.git': null })
    })
    expect(summary).toEqual(['M\ta', 'A\tb'])
    expect(handOff.privateRepository('host').git('log', '--all', '--format=%H %an %s')).toContain(
      `${change.commit} forge@buildbox Fix it`,
    )
  })

  test("runs none of the persona's hooks or filters", async () => {
    const [handOff] = await HandOff.of({ a: '1' })
    const trace = new Repository(temporaryFolder()).file('ran')
    const result = await handOff.assign((folder) => {
      folder.write({
        '.gitattributes': '* filter=mark',
        a: '2',
        '.git/hooks/post-index-change': `#!/bin/sh\ntouch ${trace}`,
      })
      chmodSync(folder.file('.git/hooks/post-index-change'), 0o755)
      folder.git('config', 'filter.mark.clean', `touch ${trace}`)
      folder.git('config', 'core.fsmonitor', `touch ${trace}`)
    })
    await handOff.open()
    expect(result.read('a')).toBe('2')
    expect(existsSync(trace)).toBe(false)
  })

  test('leaves out what set-up did, even within a file', async () => {
    const [handOff] = await HandOff.of({ lock: '1', shared: lines(), clash: '1', removed: '1' })
    const { worktree, folder, snapshot } = await handOff.open()
    folder.write({
      lock: '2',
      generated: '1',
      shared: lines({ 0: 'set-up' }),
      clash: 'set-up',
      removed: null,
    })
    await worktree.markSetUp()
    expect(await handOff.collect(worktree)).toBeUndefined()

    folder.write({ shared: lines({ 0: 'set-up', 11: 'persona' }), clash: 'persona', generated: null })
    const result = await handOff.bringBack(worktree, snapshot)
    expect(result.summary).toEqual(['M\tclash', 'M\tshared'])
    expect([`${result.read('shared')}\n`, result.read('clash')]).toEqual([
      lines({ 11: 'persona' }),
      'persona',
    ])
  })

  test('line endings follow the attributes, and are not mistaken for work', async () => {
    const [handOff, repository] = await HandOff.of({ 'run.bat': 'a\n', 'old.txt': 'a\r\n' })
    await (await handOff.open()).worktree.close()
    repository.write({ '.gitattributes': '*.bat eol=crlf\n*.txt text\n' })
    repository.git('add', '.gitattributes')
    const tree = repository.git('write-tree')
    const ref = repository.git('commit-tree', '-m', 'Attributes', tree)
    const { worktree, folder, snapshot } = await handOff.open({ snapshot: await handOff.send({ ref }) })
    expect(folder.read('run.bat')).toBe('a\r\n')
    folder.write({ 'old.txt': 'a\r\n', 'run.bat': 'b\r\n' })
    const result = await handOff.bringBack(worktree, snapshot)
    expect([result.summary, result.read('run.bat')]).toEqual([['M\trun.bat'], 'b'])
  })
})

describe('copied files', () => {
  const hostFile = () => {
    const folder = new Repository(temporaryFolder())
    folder.write({ secret: 'TOKEN=only-on-the-host' })
    return { folder, from: folder.file('secret') }
  }

  test('never travel back, and are gone afterwards', async () => {
    const [handOff] = await HandOff.of({ '.gitignore': '.env', tracked: '1' })
    const { from } = hostFile()
    const copies = ['.env', 'tracked', 'new/plain'].map((to) => ({ from, to }))
    const { worktree, folder, snapshot } = await handOff.open({ copies })
    expect(folder.read('tracked')).toBe('TOKEN=only-on-the-host')
    folder.commit({ 'new/plain': 'edited', duplicate: folder.read('.env'), work: '1' })
    expect((await handOff.bringBack(worktree, snapshot)).summary).toEqual(['A\twork'])
    await worktree.close()
    expect(existsSync(folder.file('.env'))).toBe(false)
    expect((await handOff.open()).folder.read('tracked')).toBe('1')
  })

  test('stay inside the worktree', async () => {
    const [handOff, repository] = await HandOff.of({ a: '1' })
    const { folder: outside, from } = hostFile()
    outside.write({ victim: 'untouched' })
    symlinkSync(outside.path, repository.file('door'))
    symlinkSync(outside.file('victim'), repository.file('link'))
    const snapshot = await handOff.send()
    for (const to of ['../x', outside.file('x'), '.git/config', 'a/../.GIT/x', 'door/victim', '']) {
      await expect(handOff.open({ snapshot, copies: [{ from, to }] })).rejects.toMatchObject(
        failure('bad-copy', to),
      )
    }
    const { folder } = await handOff.open({ snapshot, copies: [{ from, to: 'link' }] })
    expect([folder.read('link'), outside.read('victim')]).toEqual([outside.read('secret'), 'untouched'])
  })

  test('a missing source is named', async () => {
    const [handOff] = await HandOff.of({ a: '1' })
    const from = `${temporaryFolder()}/absent`
    await expect(handOff.open({ copies: [{ from, to: '.env' }] })).rejects.toMatchObject(
      failure('bad-copy', from),
    )
  })
})

describe('nothing is lost or damaged', () => {
  test.each(['folder', 'link'])("a %s put in a worktree's place is left alone", async (kind) => {
    const [handOff, repository] = await HandOff.of({ a: '1' })
    const { worktree } = await handOff.open()
    await worktree.close()
    rmSync(worktree.path, { recursive: true })
    if (kind === 'link') symlinkSync(repository.path, worktree.path)
    else repository.git('clone', '.', worktree.path)
    const operators = new Repository(worktree.path)
    operators.write({ precious: '1' })
    const before = operators.state()
    expect((await handOff.open()).worktree.path).not.toBe(worktree.path)
    expect(operators.state()).toEqual(before)
  })

  test('after a kill, the folder stays reserved and its work can be collected', async () => {
    const [handOff] = await HandOff.of({ a: '1' })
    const { worktree, folder, snapshot, assignment } = await handOff.open()
    folder.write({ generated: '1' })
    await worktree.markSetUp()
    folder.write({ a: '2' })

    handOff.host = handOff.storeOf('host')
    expect((await handOff.open()).worktree.path).not.toBe(worktree.path)
    const recovered = await handOff.host.recoverWorktree(assignment)
    expect((await handOff.bringBack(recovered, snapshot)).summary).toEqual(['M\ta'])
    await recovered?.close()
    expect(await handOff.host.recoverWorktree(assignment)).toBeUndefined()
    expect((await handOff.open()).worktree.path).toBe(worktree.path)
  })

  test('work closed without being collected outlives the reuse of its folder', async () => {
    const [handOff] = await HandOff.of({ a: '1' })
    const { worktree, folder, snapshot, assignment } = await handOff.open()
    folder.write({ a: 'unsaved' })
    await worktree.close()
    await expect(handOff.collect(worktree)).rejects.toMatchObject(failure('worktree-closed'))
    expect((await handOff.open()).worktree.path).toBe(worktree.path)

    const recovered = await handOff.host.recoverWorktree(assignment)
    expect((await handOff.bringBack(recovered, snapshot)).read('a')).toBe('unsaved')
    await recovered?.close()
    expect((await handOff.open()).worktree.path).not.toBe(worktree.path)
  })

  test('work too large to save keeps its folder', async () => {
    const [handOff] = await HandOff.of({ a: '1' })
    const { worktree, folder, snapshot, assignment } = await handOff.open()
    folder.write({ a: '2', dump: '' })
    truncateSync(folder.file('dump'), limits.codeBytes + 1)
    await expect(handOff.collect(worktree)).rejects.toMatchObject(failure('code-too-large', 'dump'))
    await worktree.close()
    await handOff.open()
    folder.write({ dump: null })
    expect(
      (await handOff.bringBack(await handOff.host.recoverWorktree(assignment), snapshot)).read('a'),
    ).toBe('2')
  })
})
