import { execFile } from 'node:child_process'
import { mkdir, mkdtemp, rm, writeFile } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { delimiter, dirname, join } from 'node:path'
import { pathToFileURL } from 'node:url'
import { promisify } from 'node:util'
import { afterAll, beforeAll, describe, expect, test } from 'vitest'

const checkout = dirname(import.meta.dirname)
const demoStory = /REJECT.*PASS/s

const env = {
  ...process.env,
  // A user has none of this checkout's tools on PATH.
  PATH: process.env.PATH?.split(delimiter)
    .filter((folder) => !folder.endsWith('node_modules/.bin'))
    .join(delimiter),
  GIT_CONFIG_GLOBAL: '/dev/null',
  npm_config_prefer_offline: 'true',
  npm_config_audit: 'false',
}

let scratch: string
let gitUrl: string

async function run(cwd: string, program: string, ...args: string[]): Promise<string> {
  const { stdout } = await promisify(execFile)(program, args, { cwd, env }).catch((error) => {
    throw new Error(`${error.message}\n${error.stdout}`)
  })
  return stdout
}

async function emptyProject(name: string): Promise<string> {
  const project = join(scratch, name)
  await mkdir(project)
  await writeFile(join(project, 'package.json'), '{ "type": "module" }')
  return project
}

// The working tree is committed to a repository of its own, so that nothing here touches this checkout.
beforeAll(async () => {
  scratch = await mkdtemp(join(tmpdir(), 'crewmesh-install-'))
  const repository = join(scratch, 'origin.git')
  const git = (...args: string[]) => run(checkout, 'git', `--git-dir=${repository}`, '--work-tree=.', ...args)
  await run(scratch, 'git', 'init', '--bare', repository)
  await git('add', '--all')
  await git('-c', 'user.name=Test', '-c', 'user.email=test@example.com', 'commit', '-m', 'Working tree')
  gitUrl = `git+${pathToFileURL(repository)}`
})

afterAll(() => rm(scratch, { recursive: true, force: true }))

// An empty npm cache and a slow network can take minutes.
describe('outside the checkout', { timeout: 600_000 }, () => {
  test('a fresh clone starts, and its packed tarball gives the command and the typed library', async () => {
    const clone = join(scratch, 'a clone')
    await run(scratch, 'git', 'clone', 'origin.git', clone)
    expect(await run(clone, 'npm', 'start')).toMatch(demoStory)
    expect(await run(clone, 'git', 'status', '--porcelain')).toBe('')

    await writeFile(join(clone, 'dist/stale.js'), '')
    const [packed] = JSON.parse(await run(clone, 'npm', 'pack', '--json', '--pack-destination', scratch))
    expect(packed.files.map(({ path }: { path: string }) => path)).not.toContain('dist/stale.js')
    await rm(clone, { recursive: true })

    const project = await emptyProject('from-tarball')
    await run(project, 'npm', 'install', join(scratch, packed.filename))
    expect(await run(project, 'node_modules/.bin/crewmesh', 'demo')).toMatch(demoStory)

    const script = `import { connect } from 'crewmesh'
      console.log(typeof connect)
      // @ts-expect-error This would be accepted if the types were lost.
      export const misuse = () => connect({ home: 1 })
      export const documented = async () => (await connect()).message({ to: 'all', text: 'hello' })
      // @ts-expect-error Internal operations are not part of the library.
      export const internal = async () => (await connect()).guestJoin({ name: 'lead' })`
    await writeFile(join(project, 'script.ts'), script)
    const tools = join(checkout, 'node_modules')
    const options = [
      '--strict',
      '--module',
      'nodenext',
      '--types',
      'node',
      '--typeRoots',
      join(tools, '@types'),
    ]
    await run(project, join(tools, '.bin/tsc'), ...options, '--skipLibCheck', 'script.ts')
    expect(await run(project, process.execPath, 'script.js')).toBe('function\n')
  })

  test('it installs into a project from a git URL', async () => {
    const project = await emptyProject('from-git')
    await run(project, 'npm', 'install', gitUrl)
    expect(await run(project, 'node_modules/.bin/crewmesh', 'demo')).toMatch(demoStory)
  })

  test('it installs globally from a git URL', async () => {
    const prefix = join(scratch, 'global')
    await run(scratch, 'npm', 'install', '--global', '--prefix', prefix, gitUrl)
    expect(await run(scratch, join(prefix, 'bin/crewmesh'), 'demo')).toMatch(demoStory)
  })
})
