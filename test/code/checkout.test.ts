import { join } from 'node:path'
import { expect, onTestFinished, test, vi } from 'vitest'
import { findCheckout } from '../../src/host/code/index.ts'
import { Repository, temporaryFolder } from '../support/repository.ts'
import { checkoutOf, HandOff } from './hand-off.ts'

test('there is no checkout outside a working tree', async () => {
  expect(await findCheckout(temporaryFolder())).toBeUndefined()
  expect(await findCheckout(join(temporaryFolder(), 'gone'))).toBeUndefined()
  expect(await findCheckout(Repository.create(undefined, ['--bare']).path)).toBeUndefined()
})

test('a subfolder, a linked worktree and a clone are one project, known by its root commit', async () => {
  const repository = Repository.create({ 'src/api/a': '1' })
  const project = { id: repository.git('rev-parse', 'HEAD'), name: 'project' }
  expect(await findCheckout(repository.file('src/api'))).toMatchObject({
    root: repository.path,
    prefix: 'src/api',
    project,
  })

  repository.commit({ b: '2' })
  const linked = join(temporaryFolder(), 'linked')
  repository.git('worktree', 'add', linked)
  expect(await findCheckout(linked)).toMatchObject({ root: linked, prefix: '', project })
  expect((await checkoutOf(repository.clone().path)).project.id).toBe(project.id)
})

test('the remembered root does not outlive a switch to unrelated history', async () => {
  const repository = Repository.create({ a: '1' })
  await findCheckout(repository.path)
  repository.git('checkout', '--orphan', 'pages')
  const root = repository.commit({ b: '2' })
  expect((await checkoutOf(repository.path)).project.id).toBe(root)
})

test('what is remembered of a folder ends when git changes it', async () => {
  // A repository that has just changed is never cached, so it is made to look older.
  const later = vi.spyOn(Date, 'now').mockReturnValue(Date.now() + 3_600_000)
  onTestFinished(() => later.mockRestore())
  const repository = Repository.create()
  const unborn = await findCheckout(repository.path)
  expect(await findCheckout(repository.path)).toBe(unborn)
  const first = repository.commit({ 'src/a': '1' })
  expect((await checkoutOf(repository.path)).project.id).toBe(first)
  expect((await checkoutOf(repository.file('src'))).root).toBe(repository.path)
  repository.git('init', 'src')
  expect((await checkoutOf(repository.file('src'))).root).toBe(repository.file('src'))
})

test('repositories without a commit have stable, distinct ids', async () => {
  const [one, other] = [Repository.create(), Repository.create()]
  const { project } = await checkoutOf(one.path)
  expect((await checkoutOf(one.path)).project).toEqual(project)
  expect((await checkoutOf(other.path)).project.id).not.toBe(project.id)
})

test("a persona's worktree belongs to the summoner's project, and can be handed on", async () => {
  const [handOff, repository] = await HandOff.of({ a: '1' })
  repository.commit({ a: '2' })
  const { folder } = await handOff.open()
  const inside = await checkoutOf(folder.path)
  expect(inside.project).toEqual(handOff.project)
  folder.write({ a: '3' })
  const { snapshot } = await handOff.host.snapshot(inside)
  expect((await handOff.open({ snapshot })).folder.read('a')).toBe('3')
})
