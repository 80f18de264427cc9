import { mkdirSync, renameSync, writeFileSync } from 'node:fs'
import { createRequire } from 'node:module'
import { dirname, join } from 'node:path'
import { root } from './checkout.js'

/** Two folders below the package root, like the modules in it that find files from their own place. */
export const bundleFile = join(root, 'dist/cli/bundle.cjs')

/** Puts the command line, the client and commander in one file, which loads much faster than dozens. */
export function bundle() {
  // Not imported, because this module is loaded before anything is installed.
  const require = createRequire(import.meta.url)
  const { outputFiles } = require('esbuild').buildSync({
    absWorkingDir: root,
    entryPoints: ['src/cli/main.ts'],
    bundle: true,
    platform: 'node',
    target: 'node20',
    format: 'cjs',
    packages: 'external',
    minify: true,
    alias: {
      commander: require.resolve('commander'),
      'node:child_process': require.resolve('./lazy-child-process.cjs'),
    },
    define: { 'import.meta.url': 'bundleUrl' },
    banner: { js: "'use strict'\nconst bundleUrl = require('node:url').pathToFileURL(__filename).href;" },
    write: false,
  })
  // Renamed into place, because a persona may be running `crewmesh` from this checkout.
  const unfinished = `${bundleFile}.${process.pid}`
  mkdirSync(dirname(bundleFile), { recursive: true })
  writeFileSync(unfinished, outputFiles[0].contents)
  renameSync(unfinished, bundleFile)
}
