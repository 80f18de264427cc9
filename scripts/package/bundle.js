import { createHash } from 'node:crypto'
import { mkdirSync, renameSync, writeFileSync } from 'node:fs'
import { createRequire } from 'node:module'
import { dirname, join } from 'node:path'
import { setFlagsFromString } from 'node:v8'
import { Script } from 'node:vm'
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
  replace(`${bundleFile}.cache`, Buffer.concat([Buffer.from(stamp), compiled(stamp + source)]))
  replace(bundleFile, stamp + source)
}

/** What bin/crewmesh.js calls. Code that comes from a cache cannot use `import()`, so it is handed one. */
const asFunction = (code) => `(function (require, bundleFile, importModule) {
'use strict'
const bundleUrl = require('node:url').pathToFileURL(bundleFile).href;
${code.replace(/(?<![\w$.])import\(/g, 'importModule(')}})`

/** Every function, compiled. The flag is put back first, because V8 accepts a cache only under the same flags. */
function compiled(source) {
  setFlagsFromString('--no-lazy')
  const script = new Script(source, { filename: bundleFile })
  setFlagsFromString('--lazy')
  return script.createCachedData()
}

/** Renamed into place, because a persona may be running `crewmesh` from this checkout. */
function replace(file, content) {
  const unfinished = `${file}.${process.pid}`
  mkdirSync(dirname(file), { recursive: true })
  writeFileSync(unfinished, content)
  renameSync(unfinished, file)
}
