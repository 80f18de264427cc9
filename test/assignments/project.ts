import { execFileSync } from 'node:child_process'
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { expect } from 'vitest'
import { bytesOf, type TestStation, temporaryFolder } from '../support/stations.ts'

export function makeProject(files: Record<string, string>, name = 'shop') {
  const cwd = join(temporaryFolder(), name)
  const git = (...args: string[]) =>
    execFileSync('git', ['-c', 'user.name=test', '-c', 'user.email=test@example.invalid', ...args], { cwd })
      .toString()
      .trim()
  const write = (path: string, content: string | Buffer) => {
    mkdirSync(dirname(join(cwd, path)), { recursive: true })
    writeFileSync(join(cwd, path), content)
  }
  for (const [path, content] of Object.entries(files)) write(path, content)
  git('init', '-q', '-b', 'main')
  git('add', '.')
  git('commit', '-qm', `Start ${name}`)
  return { cwd, git, write, read: (path: string) => readFileSync(join(cwd, path), 'utf8') }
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
