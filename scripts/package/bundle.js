import { mkdirSync, renameSync, writeFileSync } from 'node:fs'
import { createRequire } from 'node:module'
import { dirname, join } from 'node:path'
import { root } from './checkout.js'

// Two folders below the package root, like the modules in them that find files from their own place.
const commandLine = join(root, 'dist/cli/bundle.cjs')
const station = join(root, 'dist/station/bundle.js')
export const bundleFiles = [commandLine, station]

// esbuild is not imported, because this module is loaded before anything is installed.
const require = createRequire(import.meta.url)

/** Puts the command line in one file and the station in another. One loads much faster than hundreds. */
export function bundle() {
  write(commandLine, {
    entryPoints: ['src/cli/main.ts'],
    format: 'cjs',
    packages: 'external',
    minify: true,
    alias: {
      commander: require.resolve('commander'),
      'node:child_process': require.resolve('./lazy-child-process.cjs'),
    },
    define: { 'import.meta.url': 'bundleUrl' },
    banner: { js: "'use strict'\nconst bundleUrl = require('node:url').pathToFileURL(__filename).href;" },
  })
  // Not minified, so that a stack in the station's log can be read.
  write(station, {
    entryPoints: ['src/station/daemon.ts'],
    format: 'esm',
    // It finds its native code from its own place.
    external: ['classic-level'],
    // Its main entry requires its parts in a way that a bundler cannot follow.
    alias: { 'jsonc-parser': 'jsonc-parser/lib/esm/main.js' },
    banner: {
      js: `import { createRequire as requireFrom } from 'node:module'
const require = requireFrom(import.meta.url), __filename = require('node:url').fileURLToPath(import.meta.url);`,
    },
  })
}

function write(file, options) {
  const common = { absWorkingDir: root, bundle: true, platform: 'node', target: 'node20', write: false }
  const { outputFiles } = require('esbuild').buildSync({ ...common, ...options })
  // Renamed into place, because a persona may be running `crewmesh` from this checkout.
  const unfinished = `${file}.${process.pid}`
  mkdirSync(dirname(file), { recursive: true })
  writeFileSync(unfinished, outputFiles[0].contents)
  renameSync(unfinished, file)
}
