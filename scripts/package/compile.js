import { existsSync, readdirSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { bundle, bundleFiles } from './bundle.js'
import { root, run } from './checkout.js'

export function compile() {
  bundle()
  run(join(root, 'node_modules/.bin/tsc'), [])
  // dist/ is pruned rather than emptied first, because a station may be running from it.
  for (const output of readdirSync(join(root, 'dist'), { recursive: true })) {
    const source = join(root, 'src', output.replace(/\.(js|d\.ts)$/, '.ts'))
    const file = join(root, 'dist', output)
    if (!existsSync(source) && !bundleFiles.some((bundled) => file.startsWith(bundled)))
      rmSync(file, { recursive: true, force: true })
  }
}
