import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { isInstalled, skip } from './namespace.ts'
import { root, run } from './package/checkout.js'

/** This Node if it is new enough, and otherwise one that is installed in .cache. */
export function nodeAtLeast(major: number, neededBy: string): string {
  if (Number.parseInt(process.versions.node, 10) >= major) return process.execPath
  const prefix = join(root, '.cache/node')
  if (!existsSync(join(prefix, 'bin/node'))) {
    if (!isInstalled('micromamba'))
      skip(`Node ${major} or later, or micromamba to install it, is needed for ${neededBy}.`)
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
