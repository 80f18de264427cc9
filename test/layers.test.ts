import { spawnSync } from 'node:child_process'
import {
  cpSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs'
import { tmpdir } from 'node:os'
import { dirname, join } from 'node:path'
import { afterAll, beforeAll, expect, test } from 'vitest'
import { layerRules, rulesFile } from '../scripts/generate-layers.ts'
import { features, layers } from '../scripts/layers/order.ts'

const checkout = dirname(import.meta.dirname)

/** What each layer may import from. */
const below: Record<string, string[]> = {
  cli: ['mcp', 'dashboard', 'client', 'base'],
  mcp: ['client', 'base'],
  dashboard: ['client', 'base'],
  client: ['station', 'host', 'crew', 'mesh', 'log', 'base'],
  station: ['host', 'crew', 'mesh', 'log', 'base'],
  host: ['log', 'base'],
  crew: ['log', 'base'],
  mesh: ['log', 'base'],
  log: ['base'],
  base: [],
}

type Planted = [file: string, source: string, allowed: boolean]

const planted: Planted[] = [
  ...Object.entries(below).flatMap(([from, allowed]) =>
    Object.keys(below)
      .filter((to) => to !== from)
      .map(
        (to): Planted => [`${from}/to-${to}`, `import type { A } from '../${to}/a.ts'`, allowed.includes(to)],
      ),
  ),
  ['host/deep/er/value', "import { a } from '../../../mesh/deep/a.ts'", false],
  ['log/re-export', "export type { A } from '../crew/a.ts'", false],
  ['cli/lazy', "await import('../station/a.ts')", false],
  ['cli/own-folder', "import { a } from './station/a.ts'", true],
  ['client/value', "import { a } from '../station/a.ts'", false],
  ['client/inline-type', "import { type A } from '../station/a.ts'", false],
  ['client/commented-type', "// Why.\nimport type {\n  A,\n} from '../station/a.ts'", true],
  ['client/re-export', "export * from '../station/a.ts'", false],
  ['client/re-export-type', "export type { A } from '../station/a.ts'", true],
  ['client/lazy', "await import('../station/a.ts')", false],
  ['client/zod', "import { z } from 'zod'", false],
  ['client/base', "import { a } from '../base/a.ts'", true],
  ['crew/files', "import { open } from 'node:fs/promises'", false],
  ['crew/sockets', "import { connect } from 'node:net'", false],
  ['crew/store', "import { Level } from 'level'", false],
  ['crew/network', "import { tcp } from '@libp2p/tcp'", false],
  ['crew/hashes', "import { createHash } from 'node:crypto'", true],
  ['station/mail/earlier', "import { a } from '../threads/a.ts'", true],
  ['station/threads/later', "import type { A } from '../mail/a.ts'", false],
  ['station/threads/later-in-crew', "import { a } from '../../crew/mail/a.ts'", true],
  ['station/threads/deep/later', "import { a } from '../../mail/a.ts'", false],
  ['station/agent-tools/server', "import type { Station } from '../server/a.ts'", false],
  ['station/kernel/feature', "import { a } from '../members/a.ts'", false],
  ['station/mail/layer', "import { a } from '../../client/a.ts'", false],
  ['station/mail/handler', "import { a } from '../threads/channel-operations.ts'", false],
  ['station/mail/tools', "import { a } from './operations.ts'", true],
  ['station/mail/append', 'core.log.append(draft)', false],
  ['station/mail/operations', 'log.append(draft, key)', false],
  ['station/kernel/write', 'log.append(draft)', true],
  ['station/mail/hen', "import type { Egg } from './egg.ts'\nexport type Hen = Egg[]", false],
  ['station/mail/egg', "import type { Hen } from './hen.ts'\nexport type Egg = Hen[]", false],
  ['crew/threads/later', "import { a } from '../mail/a.ts'", false],
  ['crew/mail/files', "import { open } from 'node:fs'", false],
  ['crew/kernel/crew', "import { a } from '../mail/a.ts'", true],
  ['output/model/node', "import { styleText } from 'node:util'", false],
  ['output/model/terminal', "import { a } from '../terminal/a.ts'", false],
  ['output/terminal/model', "import { a } from '../model/a.ts'", true],
  ['log/hen', "import { egg } from './egg.ts'\nexport const hen = () => egg", false],
  ['log/egg', "import { hen } from './hen.ts'\nexport const egg = () => hen", false],
]

let copy: string
beforeAll(() => {
  copy = mkdtempSync(join(tmpdir(), 'crewmesh-layers-'))
})
afterAll(() => rmSync(copy, { recursive: true, force: true }))

test('the layer check fails on exactly the imports that break a rule', () => {
  for (const path of ['package.json', 'biome.json', '.gitignore', 'scripts/layers']) {
    cpSync(join(checkout, path), join(copy, path), { recursive: true })
  }
  symlinkSync(join(checkout, 'node_modules'), join(copy, 'node_modules'))
  for (const [file, source] of planted) {
    const path = join(copy, 'src', `${file}.ts`)
    mkdirSync(dirname(path), { recursive: true })
    writeFileSync(path, `${source}\n`)
  }

  const args = ['run', 'layers', '--', '--reporter=github', '--max-diagnostics=none']
  const { status, stdout } = spawnSync('npm', args, { cwd: copy, encoding: 'utf8' })

  const refused = [...stdout.matchAll(/^::error .*?file=[^,]*src\/([^,]+)\.ts,/gm)].map(([, file]) => file)
  expect(new Set(refused)).toEqual(new Set(planted.filter(([, , allowed]) => !allowed).map(([file]) => file)))
  expect(status).toBe(1)
})

test('the rules are current; if not, run `npm run generate`', () => {
  expect(readFileSync(rulesFile, 'utf8')).toBe(layerRules)
})

test('every folder has its place in scripts/layers/order.ts', () => {
  const namesIn = (folder: string) => readdirSync(join(checkout, folder)).sort()
  expect(namesIn('src')).toEqual(Object.keys(layers).sort())
  expect(namesIn('src/station')).toEqual([...features, 'daemon.ts', 'main.ts'].sort())
  expect(features).toEqual(expect.arrayContaining(namesIn('src/crew')))
})
