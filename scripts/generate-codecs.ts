// Generates the codecs from proto/, less two habits that were a tenth of the work of catching up: making an empty array
// for each field of bytes only to replace it, and turning each 64-bit number into a string on its way to a number.
import { readdirSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { parseArgs } from 'node:util'
import { root, run } from './package/checkout.js'

const { output } = parseArgs({ options: { output: { type: 'string', default: root } } }).values
run(join(root, 'node_modules/.bin/buf'), ['generate', '--output', output])
const folder = join(output, 'src/base/generated')
const empty = 'new Uint8Array(0)'
for (const file of readdirSync(folder).map((name) => join(folder, name))) {
  const code = readFileSync(file, 'utf8').replace('Number(int64.toString())', 'Number(int64)')
  writeFileSync(
    file,
    code.includes(empty) ? `${code.replaceAll(empty, 'noBytes')}\nconst noBytes = ${empty};\n` : code,
  )
}
