// npm run bench -- [--rounds N] [NAME...]
import { cpus } from 'node:os'
import { parseArgs } from 'node:util'
import { catchUp } from './catch-up.ts'
import * as crowds from './crowd.ts'
import { growth } from './growth.ts'
import * as mail from './mail.ts'
import { percentile } from './measure.ts'
import { million } from './million.ts'
import { report } from './report.ts'
import { agentSummons, commandSummons } from './summons.ts'
import * as workflow from './workflow.ts'

const benchmarks = {
  ...mail,
  catchUp,
  report,
  commandSummons,
  agentSummons,
  ...workflow,
  million,
  growth,
  ...crowds,
}
const { values, positionals } = parseArgs({
  options: { rounds: { type: 'string', default: '3' } },
  allowPositionals: true,
})
const unknown = positionals.filter((name) => !(name in benchmarks))
if (unknown.length > 0)
  throw new Error(`No benchmark ${unknown}. There are: ${Object.keys(benchmarks).join(', ')}`)

const show = (value: number) => Number(value.toPrecision(3)).toLocaleString('en')
console.log(`Node ${process.version}, ${cpus().length} x ${cpus()[0]?.model}, ${values.rounds} rounds\n`)
console.log('| Work | Median | Range |\n| --- | --- | --- |')
for (const [name, run] of Object.entries(benchmarks)) {
  if (positionals.length > 0 && !positionals.includes(name)) continue
  const rounds = []
  for (let round = 0; round < Number(values.rounds); round++) rounds.push(await run())
  for (const label of Object.keys(rounds[0] ?? {})) {
    const samples = rounds.map((figures) => figures[label] ?? Number.NaN)
    console.log(
      `| ${label} | ${show(percentile(samples, 0.5))} | ${show(Math.min(...samples))} to ${show(Math.max(...samples))} |`,
    )
  }
}
