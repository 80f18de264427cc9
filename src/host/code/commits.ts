import { CrewError } from '../../base/errors.ts'
import type { Git } from './git.ts'
import type { Snapshot } from './types.ts'

export type ObjectFormat = 'sha1' | 'sha256'

export interface Commit {
  id: string
  tree: string
  /** As written in the commit, whether or not they are held. */
  parents: string[]
  /** The committer's date, as git writes it: seconds and time zone. */
  date: string | undefined
}

export function formatOf(id: string): ObjectFormat {
  return id.length === 64 ? 'sha256' : 'sha1'
}

export function requireObjectIds(ids: string[]): void {
  const bad = ids.find((id) => !/^([0-9a-f]{40}|[0-9a-f]{64})$/.test(id))
  if (bad !== undefined) throw new CrewError('bad-code', `${JSON.stringify(bad)} is not a git object id.`)
}

/** The commits that are sent for a snapshot: its own and its base. */
export function commitsOf({ commit, base }: Snapshot): string[] {
  return base === '' || base === commit ? [commit] : [commit, base]
}

/** One answer for each name, in order: undefined where there is no such commit. */
export async function readCommits(git: Git, names: string[]): Promise<(Commit | undefined)[]> {
  if (names.length === 0) return []
  const output = await git.run(['cat-file', '--batch'], { input: `${names.join('\n')}\n` })
  let offset = 0
  return names.map(() => {
    const start = output.indexOf('\n', offset) + 1
    const [id = '', type, size] = output.toString('latin1', offset, start - 1).split(' ')
    offset = size === undefined ? start : start + Number(size) + 1
    return type === 'commit' ? parseCommit(id, output.toString('latin1', start, offset)) : undefined
  })
}

function parseCommit(id: string, text: string): Commit {
  const [header = ''] = text.split('\n\n', 1)
  const lines = header.split('\n')
  const values = (key: string) =>
    lines.filter((line) => line.startsWith(`${key} `)).map((line) => line.slice(key.length + 1))
  const date = values('committer')[0]?.match(/\d+ [+-]\d{4}$/)?.[0]
  return { id, tree: values('tree')[0] ?? '', parents: values('parent'), date }
}

export function createCommit(
  git: Git,
  commit: { tree: string; parent: string | undefined; message: string; author: string; date?: string },
): Promise<string> {
  const identity = { NAME: commit.author, EMAIL: commit.author, DATE: commit.date ? `@${commit.date}` : '' }
  const environment = ['AUTHOR', 'COMMITTER'].flatMap((role) =>
    Object.entries(identity).map(([key, value]) => [`GIT_${role}_${key}`, value]),
  )
  const parent = commit.parent === undefined ? [] : ['-p', commit.parent]
  return git.with(Object.fromEntries(environment)).text(['commit-tree', ...parent, commit.tree], {
    input: `${commit.message.replaceAll('\0', '').trim()}\n`,
  })
}
