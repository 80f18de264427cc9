import { execFileSync } from 'node:child_process'
import { randomBytes } from 'node:crypto'
import { readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs'
import { expect, test } from 'vitest'
import { limits } from '../../src/base/limits.ts'
import { failure, HandOff } from './hand-off.ts'

const noise = () => randomBytes(50_000).toString('hex').replace(/.{80}/g, '$&\n')

test('a pack is as big as the change, and a host that lacks its basis can have it in full later', async () => {
  const big = noise()
  const [handOff, repository] = await HandOff.of({ big, 'folder/other': noise() })
  const { summoner, project, packFile } = handOff
  const first = await handOff.send()
  repository.git('mv', 'folder', 'moved')
  repository.commit()
  repository.write({ big: `${big}one more line\n` })
  const forgotten = { commit: 'a'.repeat(40), tree: 'b'.repeat(40), base: '' }
  const second = await handOff.send({}, [first, forgotten])
  expect(statSync(packFile).size).toBeLessThan(1500)

  handOff.host = handOff.storeOf('newcomer')
  await expect(handOff.host.receive(project, second, packFile)).rejects.toMatchObject(
    failure('code-incomplete'),
  )
  expect(await handOff.host.holds(project, second)).toBe(false)

  rmSync(repository.path, { recursive: true })
  await summoner.pack(project, second, [], packFile)
  await handOff.host.receive(project, second, packFile)
  expect((await handOff.open({ snapshot: second })).folder.read('big')).toBe(`${big}one more line\n`)
})

test('a pack that names files the host lacks is incomplete, even without deltas', async () => {
  const [handOff, repository] = await HandOff.of({ a: '1' })
  const { snapshot: unsent } = await handOff.summoner.snapshot(handOff.checkout)
  repository.commit({ b: '2' })
  await expect(handOff.send({}, [unsent])).rejects.toMatchObject(failure('code-incomplete'))
})

test('history stays home', async () => {
  const [handOff, repository] = await HandOff.of({ password: 'once committed' })
  const blob = repository.git('rev-parse', 'HEAD:password')
  repository.commit({ password: null, a: '1' })
  repository.write({ a: '2' })
  const { folder, snapshot } = await handOff.open()
  expect(folder.git('log', '--format=%H')).toBe(`${snapshot.commit}\n${snapshot.base}`)
  expect(() => folder.git('cat-file', '-e', blob)).toThrow()
  handOff.privateRepository('host').git('fsck', '--strict')
})

test('a damaged pack, a wrong tree and malformed ids are refused and leave nothing', async () => {
  const [{ summoner, host, project, packFile, checkout }] = await HandOff.of({ a: noise() })
  const { snapshot } = await summoner.snapshot(checkout)
  await summoner.pack(project, snapshot, [], packFile)
  const refused = (attempt: Promise<void>) => expect(attempt).rejects.toMatchObject(failure('bad-code'))
  await refused(host.receive(project, { ...snapshot, tree: 'a'.repeat(40) }, packFile))
  await refused(host.receive(project, { ...snapshot, commit: '--all' }, packFile))
  await refused(host.receive({ ...project, id: '../up' }, snapshot, packFile))
  writeFileSync(packFile, readFileSync(packFile).subarray(0, 9000))
  await refused(host.receive(project, snapshot, packFile))
  expect(await host.holds(project, snapshot)).toBe(false)
})

test.each(['.git', '..'])('a tree with an entry named %s is refused', async (name) => {
  const [{ host, project, packFile }, repository] = await HandOff.of({ config: '1' })
  const pipe = (input: string, ...args: string[]) =>
    execFileSync('git', args, { cwd: repository.path, input })
  const entry = `040000 tree ${repository.git('rev-parse', 'HEAD^{tree}')}\t${name}\n`
  const tree = pipe(entry, 'mktree').toString().trim()
  const commit = repository.git('commit-tree', '-m', 'Bad', tree)
  writeFileSync(packFile, pipe(`${commit}\n`, 'pack-objects', '--revs', '--quiet', '--stdout'))
  await expect(host.receive(project, { commit, tree, base: '' }, packFile)).rejects.toMatchObject(
    failure('bad-code'),
  )
})

test('a change must be the named tree on top of a snapshot that is held', async () => {
  const [handOff, repository] = await HandOff.of({ a: '1' })
  const { summoner, project, packFile } = handOff
  const { worktree, folder, snapshot } = await handOff.open()
  repository.write({ b: '1' })
  const other = await handOff.send()
  folder.write({ a: '2' })
  const change = (await handOff.collect(worktree)) ?? expect.unreachable()

  await expect(
    handOff.storeOf('stranger').importChange(project, snapshot, change, packFile),
  ).rejects.toMatchObject(failure('code-incomplete'))
  await expect(summoner.importChange(project, other, change, packFile)).rejects.toMatchObject(
    failure('bad-code'),
  )
  await expect(
    summoner.importChange(project, snapshot, { ...change, tree: other.tree }, packFile),
  ).rejects.toMatchObject(failure('bad-code'))
  await expect(summoner.diff(project, snapshot, change)).rejects.toMatchObject(failure('code-incomplete'))
  await summoner.importChange(project, snapshot, change, packFile)
  await summoner.importChange(project, snapshot, change, packFile)
  expect(String(await summoner.diff(project, snapshot, change))).toContain('+2')
})

test('simultaneous hand-offs of one project each get their own folder', async () => {
  const [handOff, repository] = await HandOff.of({ a: '1' })
  const { summoner, host, project, checkout } = handOff
  repository.write({ a: '2' })
  const opened = await Promise.all(
    [1, 2, 3, 4].map(async (number) => {
      const { snapshot } = await summoner.snapshot(checkout)
      await summoner.pack(project, snapshot, [], handOff.packFile + number)
      await host.receive(project, snapshot, handOff.packFile + number)
      return (await handOff.open({ snapshot })).folder
    }),
  )
  expect(new Set(opened.map(({ path }) => path)).size).toBe(4)
  expect(opened.map((folder) => folder.read('a'))).toEqual(['2', '2', '2', '2'])
})

test('packs are merged as they pile up, and early snapshots survive it', async () => {
  const [handOff, repository] = await HandOff.of({ a: 'root' })
  repository.commit({ a: 'first' })
  const { snapshot: first } = await handOff.summoner.snapshot(handOff.checkout)
  for (let round = 0; round < limits.storePacks; round++) {
    repository.write({ a: `round ${round}` })
    await handOff.summoner.snapshot(handOff.checkout)
  }
  const store = handOff.privateRepository('summoner')
  expect(
    readdirSync(store.file('objects/pack')).filter((name) => name.endsWith('.pack')).length,
  ).toBeLessThan(10)
  store.git('fsck', '--strict')
  expect(store.git('show', `${first.commit}:a`)).toBe('first')
})
