import { existsSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect } from 'vitest'
import { Repository } from '../support/repository.ts'
import { bytesOf, type TestStation, temporaryFolder } from '../support/stations.ts'

export function makeProject(files: Record<string, string>, name = 'shop') {
  const repository = new Repository(join(temporaryFolder(), name))
  repository.write(files)
  repository.git('init', '--initial-branch=main')
  repository.commit({}, `Start ${name}`)
  return {
    cwd: repository.path,
    git: (...args: string[]) => repository.git(...args).trim(),
    write: (path: string, content: string | Buffer) => repository.write({ [path]: content }),
    read: (path: string) => repository.read(path),
  }
}

/** Summons and waits, and adds the report's text. */
export async function run({ client }: TestStation, input) {
  const { id } = await client.summon(input)
  const ended = await client.wait({ id })
  return {
    ...ended,
    output: ended.report ? (await bytesOf(client.reportRead({ id, follow: true }))).toString() : '',
  }
}

/** A shell command that notes each of its runs and then waits until it is let go. */
export function turnstile() {
  const folder = temporaryFolder()
  const [entries, gate] = [join(folder, 'entries'), join(folder, 'gate')]
  const pids = () => (existsSync(entries) ? readFileSync(entries, 'utf8').trim().split('\n').map(Number) : [])
  return {
    command: `echo $$ >> '${entries}'; until [ -e '${gate}' ]; do sleep 0.05; done`,
    pids,
    entered: (count = 1) => expect.poll(() => pids().length).toBe(count),
    open: () => writeFileSync(gate, ''),
  }
}

export const stateOf = async ({ client }: TestStation, id: string) =>
  (await client.wait({ id, timeoutMs: 1 })).state
