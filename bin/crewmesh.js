#!/usr/bin/env node
// The package.json in this folder makes this file CommonJS. Node's ES module loader would add a third to the
// time of a quick command.
const { readFileSync } = require('node:fs')
const { join } = require('node:path')
const { Script } = require('node:vm')

const filename = join(__dirname, '../dist/cli/bundle.cjs')
const source = readFileSync(filename, 'utf8')
const stamp = source.slice(0, source.indexOf('\n') + 1)

/**
 * V8's code cache for the bundle, if it is current. V8 rejects a cache from another version of Node, but does
 * not compare the source's content, so the bundle and the cache both start with the source's hash.
 */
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
