import { execFileSync } from 'node:child_process'
import { createHash } from 'node:crypto'
import { mkdirSync, renameSync, rmSync, writeFileSync } from 'node:fs'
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
    write: false,
  })
  const source = asFunction(outputFiles[0].text)
  const stamp = `// ${createHash('sha256').update(source).digest('hex')}\n`
  // Or the new cache would grow from the old.
  rmSync(`${bundleFile}.cache`, { force: true })
  replace(bundleFile, stamp + source)
  replace(`${bundleFile}.cache`, compiledCode())
}

/** What bin/crewmesh.js calls. Code that comes from a cache cannot use `import()`, so it is handed one. */
const asFunction = (code) => `(function (require, bundleFile, importModule) {
'use strict'
const bundleUrl = require('node:url').pathToFileURL(bundleFile).href;
${code.replace(/(?<![\w$.])import\(/g, 'importModule(')}})`

/**
 * The code that any command needs to parse its arguments and look for a station, which here is never found.
 * Compiling every function would cost a quick command more in loading than it saves.
 */
function compiledCode() {
  const args = [join(root, 'scripts/package/warm-up.cjs'), '--home', bundleFile, 'message', 'all', 'hello']
  return execFileSync(process.execPath, args, { env: {}, stdio: 'pipe' })
}

/** Renamed into place, because a persona may be running `crewmesh` from this checkout. */
function replace(file, content) {
  const unfinished = `${file}.${process.pid}`
  mkdirSync(dirname(file), { recursive: true })
  writeFileSync(unfinished, content)
  renameSync(unfinished, file)
}
