// Installs the real agent programs beside the checkout's own packages, and runs them against a scripted model.
import { mkdirSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { presets } from '../src/host/agent/presets/index.ts'
import { requireNamespaces, runSuite } from './namespace.ts'
import { nodeAtLeast } from './newer-node.ts'
import { root, run } from './package/checkout.js'

const oldestNode = Math.max(...Object.values(presets).map((preset) => preset.oldestNode ?? 0))

requireNamespaces()
const node = nodeAtLeast(oldestNode, 'the agents')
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
