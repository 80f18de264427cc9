import { execFileSync } from 'node:child_process'
import { randomBytes } from 'node:crypto'
import { appendFileSync, mkdirSync, readdirSync, statSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { runCommand, withCrew } from './crew.ts'
import { elapsedMs, type Figures, percentile } from './measure.ts'

const fileIn = (repository: string, index: number) =>
  join(repository, `folder-${index % 100}`, `file-${index}.txt`)

export function makeRepository(folder: string, files: number): string {
  const repository = join(folder, 'project')
  for (let index = 0; index < files; index++) {
    mkdirSync(join(fileIn(repository, index), '..'), { recursive: true })
    writeFileSync(fileIn(repository, index), randomBytes(1024).toString('hex'))
  }
  const identity = [
    '-c',
    'user.name=bench',
    '-c',
    'user.email=bench@example.invalid',
    '-c',
    'commit.gpgsign=false',
  ]
  for (const args of [['init'], ['add', '.'], [...identity, 'commit', '-m', 'Start']]) {
    execFileSync('git', args, { cwd: repository, stdio: 'ignore' })
  }
  return repository
}

const bytesIn = (folder: string) =>
  readdirSync(folder, { recursive: true, encoding: 'utf8' })
    .map((name) => statSync(join(folder, name)))
    .reduce((sum, stat) => sum + (stat.isFile() ? stat.size : 0), 0)

export const commandSummons = (): Promise<Figures> =>
  withCrew(async (crew) => {
    const [laptop, buildbox] = [await crew.add('laptop'), await crew.add('buildbox')]
    await buildbox.client.personaAdd({ name: 'harbor', role: 'tester', run: 'echo started' })
    await buildbox.client.message({ to: 'operator@laptop', text: 'harbor is there', wait: true })
    const cwd = makeRepository(crew.folder, 5000)

    const samples = []
    const packBytes = []
    for (let index = 0; index < 8; index++) {
      appendFileSync(fileIn(cwd, index), 'an edit\n')
      const blobs = join(buildbox.home, 'blobs')
      const bytesBefore = bytesIn(blobs)
      let id = ''
      const toFirstOutput = async () => {
        ;({ id } = await laptop.client.summon({ persona: 'harbor', cwd }))
        for await (const _ of laptop.client.screen({ name: id, follow: true })) return
        throw new Error('the persona printed nothing')
      }
      samples.push(await elapsedMs(toFirstOutput))
      await laptop.client.wait({ id })
      packBytes.push(bytesIn(blobs) - bytesBefore)
    }
    return {
      'summons to first output, 5,000 files, first time, ms': samples[0] ?? Number.NaN,
      'summons to first output, 5,000 files, seen before, ms': percentile(samples.slice(1), 0.5),
      'code sent for a summons, first time, bytes': packBytes[0] ?? Number.NaN,
      'code sent for a summons, seen before, bytes': percentile(packBytes.slice(1), 0.5),
    }
  })

export const agentSummons = (): Promise<Figures> =>
  withCrew(async (crew) => {
    const [laptop, buildbox] = [await crew.add('laptop'), await crew.add('buildbox')]
    const acp = `exec '${process.execPath}' '${fileURLToPath(new URL('timing-agent.js', import.meta.url))}'`
    await buildbox.client.personaAdd({ name: 'forge', role: 'engineer', acp })
    const notes = Array.from({ length: 1000 }, (_, index) => `- Folder ${index} has a file to mend`)
    await buildbox.client.memoryImport({ persona: 'forge', content: notes.join('\n') })
    await buildbox.client.message({ to: 'operator@laptop', text: 'forge is there', wait: true })
    const cwd = makeRepository(crew.folder, 5000)

    const samples = []
    for (let index = 0; index < 8; index++) {
      appendFileSync(fileIn(cwd, index), 'an edit\n')
      const startedAt = Date.now()
      const { id } = JSON.parse(runCommand(laptop, ['summon', 'forge', 'mend the file', '--json'], cwd))
      for await (const chunk of laptop.client.screen({ name: id, follow: true })) {
        const { promptedAt, startUpMs } = JSON.parse(String(chunk))
        samples.push(promptedAt - startedAt - startUpMs)
        break
      }
      await laptop.client.clear()
    }
    return {
      "`crewmesh summon` to an agent's first prompt, 5,000 files, seen before, ms": percentile(
        samples.slice(1),
        0.5,
      ),
    }
  })
