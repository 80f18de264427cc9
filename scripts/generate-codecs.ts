// Generates the codecs from proto/, and has their messages share one value for a field of bytes that is absent.
// Making an empty array for each such field, only to replace it, was a tenth of the work of catching up.
import { readdirSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { parseArgs } from 'node:util'
import { root, run } from './package/checkout.js'

const { output } = parseArgs({ options: { output: { type: 'string', default: root } } }).values
run(join(root, 'node_modules/.bin/buf'), ['generate', '--output', output])
const folder = join(output, 'src/base/generated')
const empty = 'new Uint8Array(0)'
for (const file of readdirSync(folder).map((name) => join(folder, name))) {
  const code = readFileSync(file, 'utf8')
  if (code.includes(empty))
    writeFileSync(file, `${code.replaceAll(empty, 'noBytes')}\nconst noBytes = ${empty};\n`)
}
