import { execFile } from 'node:child_process'
import { mkdir, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { promisify } from 'node:util'
import { CrewError, codeOf } from '../../base/errors.ts'

export const authFile = 'src/api/auth.mjs'
export const testFile = 'test.mjs'
export const buggyCheck = 'now <= token.expires'
export const fixedCheck = 'now < token.expires'

const test = `import { isValid } from './${authFile}'

const token = { expires: 100 }
for (const [claim, holds] of [
  ['a fresh token is accepted', isValid(token, 99)],
  ['a token is refused the moment it expires', !isValid(token, 100)],
  ['an old token is refused', !isValid(token, 101)],
]) {
  console.log(holds ? 'ok    ' : 'not ok', claim)
  if (!holds) process.exitCode = 1
}
`

export const writeCheck = (repository: string, check: string): Promise<void> =>
  writeFile(join(repository, authFile), `export const isValid = (token, now) => ${check}\n`)

/** Creates a repository whose one commit holds a bug and a test that finds it. */
export async function createRepository(repository: string): Promise<void> {
  await mkdir(join(repository, authFile, '..'), { recursive: true })
  await writeCheck(repository, buggyCheck)
  await writeFile(join(repository, testFile), test)
  await writeFile(join(repository, 'crewmesh.yaml'), 'checks: [{ name: test, persona: harbor }]\n')
  await git(repository, 'init', '--initial-branch=main').catch((error) => {
    throw codeOf(error) === 'ENOENT'
      ? new CrewError('no-git', 'The demo needs git on the PATH. Install it.')
      : error
  })
  await commitAll(repository, 'Check when tokens expire')
}

const git = (cwd: string, ...args: string[]) =>
  promisify(execFile)('git', ['-c', 'user.name=Demo', '-c', 'user.email=demo@example.com', ...args], { cwd })

export async function commitAll(repository: string, message: string): Promise<void> {
  await git(repository, 'add', '.')
  // Automatic maintenance could leave a git process running in a repository that is about to be removed.
  await git(repository, '-c', 'maintenance.auto=false', 'commit', '-m', message)
}
