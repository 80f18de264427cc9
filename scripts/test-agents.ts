// Installs the real agent programs beside the checkout's own packages, and runs them against a scripted model.
import { existsSync, mkdirSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { presets } from '../src/host/agent/presets/index.ts'
import { isInstalled, requireNamespaces, runSuite, skip } from './namespace.ts'
import { root, run } from './package/checkout.js'

const oldestNode = Math.max(...Object.values(presets).map((preset) => preset.oldestNode ?? 0))

function nodeForAgents(): string {
  if (Number.parseInt(process.versions.node, 10) >= oldestNode) return process.execPath
  const prefix = join(root, '.cache/node')
  if (!existsSync(join(prefix, 'bin/node'))) {
    if (!isInstalled('micromamba'))
      skip(`the agents need Node ${oldestNode} or later, or micromamba to install it.`)
    run('micromamba', [
      'create',
      '--yes',
      '--quiet',
      '--prefix',
      prefix,
      '--channel',
      'conda-forge',
      'nodejs=24',
    ])
  }
  return join(prefix, 'bin/node')
}

requireNamespaces()
const node = nodeForAgents()
const folder = join(root, '.cache/agents')
const adapters = Object.values(presets).map(({ adapter }) => adapter)
mkdirSync(folder, { recursive: true })
run(
  'npm',
  [
    'install',
    `--prefix=${folder}`,
    '--save-exact',
    '--no-audit',
    '--no-fund',
    '--loglevel=error',
    ...adapters,
  ],
  {
    PATH: `${dirname(node)}:${process.env.PATH}`,
  },
)
runSuite('agents', { node, path: [join(folder, 'node_modules/.bin')] })
