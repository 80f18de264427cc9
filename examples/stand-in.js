// Takes a model's place in the examples. It writes a line to each of its unit's files, and thinks about nothing.
import { appendFileSync, mkdirSync } from 'node:fs'
import { dirname } from 'node:path'
import { text } from 'node:stream/consumers'
import { setTimeout as delay } from 'node:timers/promises'
import { connect } from 'crewmesh'

const briefing = await text(process.stdin)
const part = (heading) =>
  briefing.match(new RegExp(`^${heading}:\\n([^]*?)(?:\\n\\n|$(?![^]))`, 'm'))?.[1] ?? ''

for (const file of part('Key files').split('\n').filter(Boolean)) {
  mkdirSync(dirname(file), { recursive: true })
  appendFileSync(file, `// ${part('Task')}\n`)
}

const [, persona, command] = part('Task').match(/^Propose that (\S+) may run the command `(.+)`/) ?? []
if (command) {
  const crew = await connect()
  const { id } = await crew.propose({ persona, command, why: 'It has tests to run.' })
  while ((await crew.approvals()).some((request) => request.id === id)) await delay(100)
  await crew.close()
}
console.log(`A stand-in for ${process.env.CREWMESH_PERSONA} was asked: ${part('Task')}`)
