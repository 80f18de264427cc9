import { createHash } from 'node:crypto'
import { writeFile } from 'node:fs/promises'
import { basename, dirname, join, resolve } from 'node:path'
import { LRUCache } from 'lru-cache'
import { z } from 'zod'
import { limits } from '../../base/limits.ts'
import { checkoutStamp } from './checkout-stamp.ts'
import type { ObjectFormat } from './commits.ts'
import { Git, GitError, unlessGitFailed } from './git.ts'
import { readState } from './state-file.ts'
import type { Checkout } from './types.ts'

const hex = z.string().regex(/^[0-9a-f]+$/)
export const projectSchema = z.object({ id: hex, name: z.string() })
const rootCacheSchema = z.object({ tip: hex, root: hex })

/**
 * A file that names the project, in the git folder of a persona's worktree. That repository lacks the root
 * commit that would otherwise identify the project.
 */
export const pinnedProjectFile = 'crewmesh-project'

/**
 * Checkouts by `checkoutStamp`. Almost every operation needs one, and starting git costs more than most
 * operations do, especially from a large process.
 */
const remembered = new LRUCache<string, { checkout: Checkout | undefined }>({ max: limits.rememberedFolders })

/** The repository around a folder. Undefined outside a working tree. */
export async function findCheckout(cwd: string): Promise<Checkout | undefined> {
  const stamp = checkoutStamp(cwd)
  if (!stamp) return askGit(cwd)
  const answer = remembered.get(stamp) ?? { checkout: await askGit(cwd) }
  remembered.set(stamp, answer)
  return answer.checkout
}

async function askGit(cwd: string): Promise<Checkout | undefined> {
  const git = Git.asUser(resolve(cwd))
  const [place, head] = await Promise.all([
    locate(git),
    git.text(['rev-parse', '--quiet', '--verify', 'HEAD']).catch(unlessGitFailed),
  ])
  if (place === undefined) return undefined
  const { root, prefix, common, shallow } = place
  const pinned = await readState(join(common, pinnedProjectFile), projectSchema)
  if (pinned) return { root, prefix, project: pinned }
  const firstId = createHash('sha1').update(common).digest('hex')
  let id = firstId
  // A shallow clone's root changes when the clone is deepened, so it is not cached.
  if (head) id = shallow ? await walkToRoot(git, [head]) : await rootCommit(git, common, head)
  return { root, prefix, project: { id, name: nameOf(common, root) }, firstId }
}

async function locate(git: Git) {
  const questions = ['--show-toplevel', '--git-common-dir', '--is-shallow-repository', '--show-prefix']
  try {
    const answers = await git.text(['rev-parse', '--path-format=absolute', ...questions])
    const [root = '', common = '', shallow, ...prefix] = answers.split('\n')
    return { root, common, shallow: shallow === 'true', prefix: prefix.join('\n').replace(/\/$/, '') }
  } catch (error) {
    const outside = /not a git repository|must be run in a work tree|cannot change to/
    if (error instanceof GitError && outside.test(error.stderr)) return undefined
    throw error
  }
}

function nameOf(common: string, root: string): string {
  if (basename(common) === '.git') return basename(dirname(common))
  return common.endsWith('.git') ? basename(common, '.git') : basename(root)
}

/** A long history takes seconds to walk, so only the commits since the last answer are read. */
async function rootCommit(git: Git, common: string, head: string): Promise<string> {
  const file = join(common, 'crewmesh-root')
  const cached = await readState(file, rootCacheSchema).catch(() => undefined)
  if (cached?.tip === head) return cached.root
  const found = cached && (await walkToRoot(git, [head, `^${cached.tip}`]).catch(unlessGitFailed))
  const root = cached && found === '' ? cached.root : (found ?? (await walkToRoot(git, [head])))
  // A read-only repository only loses the shortcut.
  await writeFile(file, JSON.stringify({ tip: head, root })).catch(() => {})
  return root
}

/** Follows first parents only, so that merging an unrelated history does not change the project's id. */
function walkToRoot(git: Git, revisions: string[]): Promise<string> {
  return git.text(['rev-list', '--first-parent', '--max-parents=0', ...revisions, '--'])
}

/** A checkout's git, with the paths of its index and objects. */
export interface Repository {
  git: Git
  index: string
  objects: string
  format: ObjectFormat
}

export async function openRepository(checkout: Checkout): Promise<Repository> {
  const git = Git.asUser(checkout.root)
  const questions = ['--git-path', 'index', '--git-path', 'objects', '--show-object-format']
  const answers = await git.text(['rev-parse', '--path-format=absolute', ...questions])
  const [index = '', objects = '', format] = answers.split('\n')
  return { git, index, objects, format: format === 'sha256' ? 'sha256' : 'sha1' }
}

export const isTracked = async (folder: string, name: string): Promise<boolean> =>
  (await Git.asUser(folder).fields(['--literal-pathspecs', 'ls-files', '-z', '--', name])).length > 0
