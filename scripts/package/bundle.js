import { execFileSync } from 'node:child_process'
import { createHash } from 'node:crypto'
import { mkdirSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs'
import { createRequire } from 'node:module'
import { dirname, join } from 'node:path'
import { root } from './checkout.js'

// Both bundles are two folders below the package root, as base/package-file.ts and its like expect.
const commandLine = join(root, 'dist/cli/bundle.cjs')
const station = join(root, 'dist/station/bundle.js')
export const bundleFiles = [commandLine, station]

// esbuild is not imported, because this module is loaded before anything is installed.
const require = createRequire(import.meta.url)

/** Bundles the command line and the station into one file each, which loads far faster than many modules. */
export function bundle() {
  const { code } = build({
    entryPoints: ['src/cli/main.ts'],
    format: 'cjs',
    packages: 'external',
    minify: true,
    alias: {
      commander: require.resolve('commander'),
      'node:child_process': require.resolve('./lazy-child-process.cjs'),
    },
    define: { 'import.meta.url': 'bundleUrl' },
  })
  const source = asFunction(code)
  const stamp = `// ${createHash('sha256').update(source).digest('hex')}\n`
  // The warm-up run would load an existing cache, and carry what is in it over into the new one.
  rmSync(`${commandLine}.cache`, { force: true })
  replace(commandLine, stamp + source)
  replace(`${commandLine}.cache`, compiledCode())

  // Not minified, so that a stack in the station's log can be read.
  const built = build({
    entryPoints: ['src/station/daemon.ts'],
    format: 'esm',
    // classic-level finds its native addon relative to its own folder, so it cannot be bundled.
    external: ['classic-level'],
    // jsonc-parser's main entry is UMD, with `require` calls that a bundler cannot follow.
    alias: { 'jsonc-parser': 'jsonc-parser/lib/esm/main.js' },
    banner: {
      js: `import { createRequire as requireFrom } from 'node:module'
const require = requireFrom(import.meta.url), __filename = require('node:url').fileURLToPath(import.meta.url);`,
    },
  })
  replace(station, built.code)
  replace(`${station}.LICENSES.txt`, licencesOf(built.inputs))
}

function build(options) {
  const common = { absWorkingDir: root, bundle: true, platform: 'node', target: 'node20', write: false }
  const { outputFiles, metafile } = require('esbuild').buildSync({ ...common, ...options, metafile: true })
  return { code: outputFiles[0].text, inputs: Object.keys(metafile.inputs) }
}

/** The licence notices of the packages that are copied into a bundle. */
function licencesOf(inputs) {
  const packages = new Set(inputs.flatMap((path) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(path) ?? []))
  const notices = [...packages].sort().map((path) => {
    const read = (file) => readFileSync(join(root, path, file), 'utf8')
    const { name, license } = JSON.parse(read('package.json'))
    const files = readdirSync(join(root, path)).filter((file) => /^(licen[cs]e|notice)/i.test(file))
    return [`# ${name} (${license})`, ...files.map(read)].join('\n\n')
  })
  return notices.join('\n\n')
}

/**
 * Wraps the bundle in the function that bin/crewmesh.js calls. Code loaded from V8's cache cannot use
 * `import()`, so each use is rewritten to call a function that is passed in.
 */
const asFunction = (code) => `(function (require, bundleFile, importModule) {
'use strict'
const bundleUrl = require('node:url').pathToFileURL(bundleFile).href;
${code.replace(/(?<![\w$.])import\(/g, 'importModule(')}})`

/**
 * Makes V8's code cache by running one command, which parses its arguments and finds no station. That covers
 * what every command needs. A cache of every function would take longer to load than it saves.
 */
function compiledCode() {
  const args = [join(root, 'scripts/package/warm-up.cjs'), '--home', commandLine, 'message', 'all', 'hello']
  return execFileSync(process.execPath, args, { env: {}, stdio: 'pipe' })
}

/** Writes atomically, because a persona may be running `crewmesh` from this checkout. */
function replace(file, content) {
  const unfinished = `${file}.${process.pid}`
  mkdirSync(dirname(file), { recursive: true })
  writeFileSync(unfinished, content)
  renameSync(unfinished, file)
}
