import {
  chmodSync,
  existsSync,
  readFileSync,
  readlinkSync,
  statSync,
  symlinkSync,
  truncateSync,
} from 'node:fs'
import { join } from 'node:path'
import { afterEach, describe, expect, test, vi } from 'vitest'
import { limits } from '../../src/base/limits.ts'
import { looksSecret } from '../../src/host/code/secrets.ts'
import { Repository, temporaryFolder } from '../support/repository.ts'
import { failure, HandOff } from './hand-off.ts'

afterEach(() => vi.unstubAllEnvs())

test('the working tree arrives as it is, and the repository is left as it was', async () => {
  const repository = Repository.create({
    edited: '1',
    gone: '1',
    old: 'moved',
    'sub/run': '1',
    'kept.log': '1',
  })
  repository.write({ edited: 'stashed' })
  repository.git('stash')
  repository.write({ edited: 'staged' })
  repository.git('add', 'edited')
  repository.git('mv', 'old', 'new')
  const binary = Buffer.from([0, 255, 13, 10, 0])
  const odd = '-"odd" \\ na\nme *é'
  repository.write({ edited: 'unstaged', gone: null, binary, [odd]: 'odd' })
  repository.write({ '.gitignore': '*.log', 'kept.log': '2', 'ignored.log': '1' })
  chmodSync(repository.file('sub/run'), 0o755)
  symlinkSync('../elsewhere', repository.file('link'))
  const before = repository.state()

  const { folder, snapshot } = await (await HandOff.from(repository, 'sub')).open()

  expect(repository.state()).toEqual(before)
  expect(snapshot.base).toBe(repository.git('rev-parse', 'HEAD'))
  expect(['edited', 'new', odd, 'kept.log'].map((path) => folder.read(path))).toEqual([
    'unstaged',
    'moved',
    'odd',
    '2',
  ])
  expect(['gone', 'old', 'ignored.log'].filter((path) => existsSync(folder.file(path)))).toEqual([])
  expect(readFileSync(folder.file('binary'))).toEqual(binary)
  expect(readlinkSync(folder.file('link'))).toBe('../elsewhere')
  expect(statSync(folder.file('sub/run')).mode & 0o100).toBe(0o100)
})

test('files, folders and links can take each other’s places', async () => {
  const [handOff, repository] = await HandOff.of({
    file: '1',
    'folder/a': '1',
    'linked/a': '1',
    'real/a': '2',
  })
  await (await handOff.open()).worktree.close()
  repository.write({ file: null, 'file/a': '2', folder: null, linked: null })
  repository.write({ folder: '2' })
  symlinkSync('real', repository.file('linked'))
  const { folder, snapshot } = await handOff.open()
  repository.commit()
  expect(snapshot.tree).toBe(repository.git('rev-parse', 'HEAD^{tree}'))
  expect(folder.git('status', '--porcelain')).toBe('')
})

test('untracked secrets are held back and named; tracked ones travel; treeOf agrees', async () => {
  const [handOff, repository] = await HandOff.of({ 'test/fixture.pem': '1' })
  repository.write({ 'test/fixture.pem': '2', 'api/.env': 'TOKEN=1', '.env.example': 'TOKEN=' })
  const { snapshot, heldBack } = await handOff.summoner.snapshot(handOff.checkout)
  expect(heldBack).toEqual(['api/.env'])
  expect(await handOff.summoner.treeOf(handOff.checkout)).toBe(snapshot.tree)
  const { folder } = await handOff.open()
  expect(folder.git('diff', '--name-only', snapshot.base)).toBe('.env.example\ntest/fixture.pem')
})

test('what looks like a secret', () => {
  const secret = [
    '.env',
    '.env.local',
    'prod.env',
    'tls/a.KEY',
    'id_ed25519',
    '.aws/config',
    'credentials.json',
    'gcp-credentials.json',
    'secrets.yaml',
    '.npmrc',
  ]
  const plain = [
    '.env.example',
    '.env.local.sample',
    'env.ts',
    '.env.d.ts',
    'credentials.ts',
    'secrets/index.py',
    'id_rsa.pub',
    'keyboard.go',
    'secrets.example.json',
  ]
  expect([...secret, ...plain].filter(looksSecret)).toEqual(secret)
})

test('an unchanged working tree gives the same commit, and a clean one gives HEAD', async () => {
  const [handOff, repository] = await HandOff.of({ a: '1' })
  expect((await handOff.send()).commit).toBe(repository.git('rev-parse', 'HEAD'))
  repository.write({ a: '2' })
  const first = await handOff.send()
  expect(first.commit).not.toBe(first.base)
  expect(await handOff.send()).toEqual(first)
})

describe('ref and base', () => {
  test('a branch is compared with where it forked, an ancestor with its parent', async () => {
    const [handOff, repository] = await HandOff.of({ a: '1' })
    const root = repository.git('rev-parse', 'HEAD')
    const fork = repository.commit({ a: '2' })
    repository.git('checkout', '-b', 'feature')
    repository.commit({ a: '3' })
    const tip = repository.commit({ a: '4' })
    repository.git('tag', '--annotate', '--message', 'One', 'v1')
    repository.git('checkout', 'main')
    repository.commit({ b: '1' })

    const snapshot = await handOff.send({ ref: 'v1' })
    expect(snapshot).toMatchObject({ commit: tip, base: fork })
    const { folder } = await handOff.open({ snapshot })
    expect(folder.git('log', '--format=%H')).toBe(tip)
    expect(folder.git('diff', '--name-only', 'base')).toBe('a')
    expect(await handOff.send({ ref: 'HEAD~1' })).toMatchObject({ commit: fork, base: root })
    expect((await handOff.send({ ref: root })).base).toBe('')
    expect((await handOff.send({ base: 'feature' })).base).toBe(tip)
  })

  test.each(['nowhere', '--all', 'HEAD:a', '', 'f'.repeat(40)])('%j is refused', async (ref) => {
    const [handOff] = await HandOff.of({ a: '1' })
    await expect(handOff.send({ ref })).rejects.toMatchObject(failure('unknown-ref', ref))
  })
})

describe('kinds of repository', () => {
  const kinds: Record<string, () => Repository> = {
    'no commit yet': () => Repository.create(),
    'SHA-256': () => Repository.create({ a: '0' }, ['--object-format=sha256']),
    'detached HEAD': () => {
      const repository = Repository.create({ a: '0' })
      repository.git('checkout', '--detach')
      return repository
    },
    'linked worktree': () => {
      const path = join(temporaryFolder(), 'linked')
      Repository.create({ a: '0' }).git('worktree', 'add', path)
      return new Repository(path)
    },
    'shallow clone': () => {
      const origin = Repository.create({ a: '0' })
      origin.commit({ b: '0' })
      return origin.clone('--depth=1')
    },
    'split index': () => {
      const repository = Repository.create({ a: '0' })
      repository.git('update-index', '--split-index')
      return repository
    },
  }

  test.each(Object.entries(kinds))('%s: there and back', async (_, create) => {
    const repository = create()
    repository.write({ a: '1' })
    const handOff = await HandOff.from(repository)
    const result = await handOff.assign((folder) => folder.write({ a: `${folder.read('a')}2` }))
    await result.branch()
    await result.apply()
    expect([repository.git('show', 'crew/fix:a'), repository.read('a')]).toEqual(['12', '12'])
    repository.git('fsck', '--strict')
  })

  test('an empty repository', async () => {
    const handOff = await HandOff.from(Repository.create())
    expect((await handOff.assign({ a: '1' })).summary).toEqual(['A\ta'])
  })

  test('in the middle of a merge, the conflict travels and stays unresolved', async () => {
    const [handOff, repository] = await HandOff.of({ a: '0', b: '0' })
    repository.git('checkout', '-b', 'other')
    repository.commit({ a: '1', b: '1' })
    repository.git('checkout', 'main')
    repository.commit({ a: '2', b: null })
    expect(() => repository.git('merge', 'other')).toThrow()
    repository.write({ b: null })
    const before = repository.state()
    const { folder } = await handOff.open()
    expect(folder.read('a')).toContain('<<<<<<<')
    expect(folder.git('ls-files')).toBe('a')
    expect(repository.state()).toEqual(before)
  })

  test('a sparse checkout sends the files it hides, and will not apply changes to them', async () => {
    const [handOff, repository] = await HandOff.of({ 'in/a': '1', 'out/b': '1' })
    repository.git('sparse-checkout', 'set', '--sparse-index', 'in')
    repository.write({ 'in/a': '2' })
    const result = await handOff.assign((folder) =>
      folder.write({ 'out/b': folder.read('in/a') + folder.read('out/b') }),
    )
    expect(result.read('out/b')).toBe('21')
    await expect(result.apply()).rejects.toMatchObject(failure('sparse-checkout', 'out/b'))
    await (await handOff.assign({ 'in/a': '3' })).apply()
    expect(repository.read('in/a')).toBe('3')
  })

  test('an untracked nested repository travels as ordinary files', async () => {
    const [handOff, repository] = await HandOff.of({ a: '1' })
    repository.write({ 'vendor/x': '1', 'vendor/deep/y': '1', 'vendor/.env': '1' })
    repository.git('init', 'vendor')
    repository.git('init', 'vendor/deep')
    expect((await handOff.open()).folder.git('ls-files')).toBe('a\nvendor/deep/y\nvendor/x')
  })

  test('a submodule is refused by name while it is checked out', async () => {
    const [handOff, repository] = await HandOff.of({ a: '1' })
    repository.git(
      '-c',
      'protocol.file.allow=always',
      'submodule',
      'add',
      Repository.create({ b: '1' }).path,
      'lib',
    )
    repository.commit()
    await expect(handOff.send()).rejects.toMatchObject(failure('submodules', 'lib'))
    repository.git('submodule', 'deinit', 'lib')
    expect((await handOff.assign({ a: '2' })).summary).toEqual(['M\ta'])
  })

  test('LFS files are refused by name', async () => {
    const [handOff, repository] = await HandOff.of({ '.gitattributes': '*.psd filter=lfs' })
    await handOff.send()
    repository.write({ 'art.psd': '1' })
    await expect(handOff.send()).rejects.toMatchObject(failure('git-lfs', 'art.psd'))
  })

  test('a partial clone works until it lacks a file that must travel', async () => {
    const origin = Repository.create({ a: '1' })
    origin.commit({ a: '2' })
    origin.git('config', 'uploadpack.allowFilter', 'true')
    const handOff = await HandOff.from(origin.clone('--filter=blob:none'))
    expect((await handOff.open()).folder.read('a')).toBe('2')
    await expect(handOff.send({ base: 'HEAD~1' })).rejects.toMatchObject(failure('partial-clone'))
  })
})

test('too much code is refused, naming the largest file', async () => {
  const [handOff, repository] = await HandOff.of({ a: '1' })
  repository.write({ 'data.bin': '' })
  truncateSync(repository.file('data.bin'), limits.codeBytes + 1)
  await expect(handOff.send()).rejects.toMatchObject(failure('code-too-large', 'data.bin'))
})

test("the user's variables, signing and hooks do not get in the way; their ignore rules count", async () => {
  const repository = Repository.create({ a: '1' })
  const home = new Repository(temporaryFolder())
  const hooks = ['hooks/reference-transaction', 'hooks/post-index-change', 'hooks/post-checkout']
  home.write({
    config: `[commit]\ngpgsign=true\n[gpg]\nprogram=false\n[user]\nuseConfigOnly=true\n[core]\nhooksPath=${home.file('hooks')}\nexcludesFile=${home.file('ignore')}\n`,
    ignore: 'notes',
    ...Object.fromEntries(hooks.map((hook) => [hook, `#!/bin/sh\ntouch '${home.file('ran')}'\n`])),
  })
  for (const hook of hooks) chmodSync(home.file(hook), 0o755)
  vi.stubEnv('GIT_CONFIG_GLOBAL', home.file('config'))
  for (const name of ['GIT_DIR', 'GIT_WORK_TREE', 'GIT_INDEX_FILE', 'GIT_OBJECT_DIRECTORY']) {
    vi.stubEnv(name, home.file('wrong'))
  }
  repository.write({ a: '2', notes: '1' })
  const result = await (await HandOff.from(repository)).assign({ b: '1' })
  await result.branch()
  await result.apply()
  expect(repository.git('ls-tree', '--name-only', 'crew/fix')).toBe('a\nb')
  expect(['ran', 'wrong'].filter((path) => existsSync(home.file(path)))).toEqual([])
})
