#!/usr/bin/env node
// CommonJS, by the package.json beside it, because Node's module loader would add a third to a quick command.
const { readFileSync } = require('node:fs')
const { join } = require('node:path')
const { Script } = require('node:vm')

const filename = join(__dirname, '../dist/cli/bundle.cjs')
const source = readFileSync(filename, 'utf8')
const stamp = source.slice(0, source.indexOf('\n') + 1)

/** V8 refuses code that another Node compiled, but not code of another source, so both start with the source's hash. */
function compiledCode() {
  try {
    const cache = readFileSync(`${filename}.cache`)
    return cache.toString('latin1', 0, stamp.length) === stamp ? cache.subarray(stamp.length) : undefined
  } catch {
    return undefined
  }
}

const script = new Script(source, { filename, cachedData: compiledCode() })
module.exports = { script, stamp }
script.runInThisContext()(require, filename, (specifier) => import(specifier))
