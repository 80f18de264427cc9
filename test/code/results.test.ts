import { chmodSync, existsSync, readdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs'
import { describe, expect, test } from 'vitest'
import { Repository, temporaryFolder } from '../support/repository.ts'
import { checkoutOf, failure, HandOff, lines } from './hand-off.ts'

describe('a branch', () => {
  test('holds a chain of results and needs nothing from the station', async () => {
    const [handOff, repository] = await HandOff.of({ a: '1' })
    repository.commit({ a: '2' })
    repository.write({ a: 'uncommitted' })
    const before = repository.state()
    const first = await handOff.assign({ b: '1' })
    const next = await handOff.send({ ref: first.change.commit }, [first.snapshot])
    expect(next).toEqual({ ...first.change, base: first.snapshot.base })
    const second = await handOff.assign({ c: '1' }, next)
    await Promise.all([second.branch(), second.branch()])

    rmSync(handOff.home, { recursive: true })
    repository.git('fsck', '--strict')
    expect(repository.git('log', '--format=%s', 'main..crew/fix')).toBe('Fix it\nFix it\nUncommitted changes')
    expect(repository.git('show', 'crew/fix:a')).toBe('uncommitted')
    repository.git('branch', '-D', 'crew/fix')
    expect(repository.state()).toEqual(before)
  })

  test('never replaces another, and must have a valid name', async () => {
    const [handOff, repository] = await HandOff.of({ a: '1' })
    repository.git('branch', 'crew/fix')
    const before = repository.state()
    const result = await handOff.assign({ a: '2' })
    await expect(result.branch()).rejects.toMatchObject(failure('branch-exists', 'crew/fix'))
    await expect(result.branch('crew/a..b')).rejects.toMatchObject(failure('bad-branch'))
    expect(repository.state()).toEqual(before)
  })

  test("can be made after the repository's first commit has changed its id", async () => {
    const repository = Repository.create()
    repository.write({ a: '1' })
    const handOff = await HandOff.from(repository)
    const { snapshot, change } = await handOff.assign({ a: '2' })
    repository.commit()
    await handOff.summoner.createBranch(await checkoutOf(repository.path), snapshot, change, 'crew/fix')
    expect(repository.git('show', 'crew/fix:a')).toBe('2')
  })
})

test.each(['apply', 'diff'])('%s reproduces every kind of change', async (way) => {
  const repository = Repository.create({
    'sub/gone': '1',
    old: lines(),
    run: '1',
    file: 'f',
    'folder/a': 'g',
  })
  const handOff = await HandOff.from(repository, 'sub')
  const { snapshot, change, apply } = await handOff.assign((folder) => {
    folder.write({ sub: null, old: null, new: lines(), binary: Buffer.from([0, 255, 1]), 'é "\n': '3' })
    folder.write({ file: null, 'file/a': '2', folder: null })
    folder.write({ folder: '4' })
    chmodSync(folder.file('run'), 0o755)
    symlinkSync('run', folder.file('link'))
  })
  if (way === 'apply') {
    await apply()
    expect(await apply()).toEqual({ files: [] })
    expect(existsSync(repository.file('sub'))).toBe(true)
  } else {
    writeFileSync(handOff.packFile, await handOff.summoner.diff(handOff.project, snapshot, change))
    repository.git('apply', handOff.packFile)
  }
  expect(await handOff.summoner.treeOf(handOff.checkout)).toBe(change.tree)
})

describe('applying', () => {
  test('merges with later edits, follows a rename, and leaves the index alone', async () => {
    const other = (text: string) => text.replaceAll('line number', 'a quite different row')
    const [handOff, repository] = await HandOff.of({ a: lines(), old: other(lines()), mine: '1' })
    repository.write({ mine: 'sent' })
    const { apply } = await handOff.assign({
      a: lines({ 0: 'theirs' }),
      old: null,
      new: other(lines({ 0: 'theirs' })),
    })
    repository.write({ a: lines({ 11: 'ours' }), old: other(lines({ 11: 'ours' })), mine: 'later' })
    repository.git('add', 'a')
    const { index } = repository.state()

    expect(await apply()).toEqual({ files: ['a', 'new', 'old'] })
    expect(await apply()).toEqual({ files: [] })
    const merged = lines({ 0: 'theirs', 11: 'ours' })
    expect(['a', 'new', 'mine'].map((path) => repository.read(path))).toEqual([
      merged,
      other(merged),
      'later',
    ])
    expect(repository.state().index).toEqual(index)
  })

  test('changes nothing on a conflict, and names every file', async () => {
    const [handOff, repository] = await HandOff.of({ clash: '1', edited: '2', fine: '3' })
    const { apply } = await handOff.assign({ clash: 'theirs', edited: null, fine: 'theirs' })
    repository.write({ clash: 'ours', edited: 'ours' })
    await expect(apply()).rejects.toMatchObject(failure('conflict', 'clash, edited'))
    expect(['clash', 'edited', 'fine'].map((path) => repository.read(path))).toEqual(['ours', 'ours', '3'])
  })

  test('does not overwrite ignored or held-back files, or write through a link', async () => {
    const [handOff, repository] = await HandOff.of({ a: '1' })
    const outside = temporaryFolder()
    repository.write({
      '.git/info/exclude': 'local\nbuild\ndoor',
      '.env': 'ours',
      local: 'ours',
      'build/x': 'ours',
    })
    symlinkSync(outside, repository.file('door'))
    const { apply } = await handOff.assign({ '.env': '1', local: '2', build: '3', 'door/x': '4' })
    await expect(apply()).rejects.toMatchObject(failure('conflict', '.env, local, build, door/x'))
    expect(['.env', 'local', 'build/x'].map((path) => repository.read(path))).toEqual([
      'ours',
      'ours',
      'ours',
    ])
    expect(readdirSync(outside)).toEqual([])
  })

  test("keeps the checkout's line endings", async () => {
    const repository = Repository.create()
    repository.git('config', 'core.autocrlf', 'true')
    repository.commit({ a: 'one\r\n' })
    const handOff = await HandOff.from(repository)
    await (await handOff.assign((folder) => folder.write({ a: `${folder.read('a')}two\n` }))).apply()
    expect(repository.read('a')).toBe('one\r\ntwo\r\n')
  })

  // macOS refuses such names.
  test.runIf(process.platform === 'linux')('handles a name that is not UTF-8', async () => {
    const [handOff, repository] = await HandOff.of({ a: '1' })
    const name = (folder: Repository) => Buffer.concat([Buffer.from(folder.file('caf')), Buffer.from([0xe9])])
    writeFileSync(name(repository), '1')
    await (
      await handOff.assign((folder) => writeFileSync(name(folder), `${readFileSync(name(folder))}2`))
    ).apply()
    expect(readFileSync(name(repository), 'utf8')).toBe('12')
  })
})
