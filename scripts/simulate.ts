// npm run simulate -- [COUNT] [FIRST_SEED]
import '../src/base/polyfill.ts'
import { randomInt } from 'node:crypto'
import { runSeed } from '../test/simulator/simulate.ts'

const [count = 10_000, first = randomInt(2 ** 31)] = process.argv.slice(2).map(Number)
let failures = 0
for (let seed = first; seed < first + count; seed++) {
  await runSeed(seed).catch((error) => {
    failures++
    console.error(count === 1 ? error : error.message)
  })
}
console.log(`${count - failures} of ${count} seeds from ${first} keep the promises.`)
process.exitCode = failures > 0 ? 1 : 0
