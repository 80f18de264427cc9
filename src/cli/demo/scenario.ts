import { setTimeout as delay } from 'node:timers/promises'
import type { Client } from '../../client/connect.ts'
import { init, join, start } from '../../client/lifecycle.ts'
import { outcomeLines } from '../../output/model/assignment.ts'
import { quoted, state } from '../../output/model/lines.ts'
import { mailLines, verdictLines } from '../../output/model/records.ts'
import { decoded } from '../../output/terminal/harmless.ts'
import type { Stage } from './environment.ts'
import { confirm } from './expect-equal.ts'
import { authFile, buggyCheck, createRepository, fixedCheck, testFile, writeCheck } from './repository.ts'
import { offerTaskPersonas, shipTask } from './task.ts'

const listen = '127.0.0.1:0'
const pollMs = 20

/** Resolves with what it saw, and fails if that is not what it says. */
export async function tellStory(stage: Stage) {
  await createRepository(stage.repository)
  const { buildbox, laptop } = await formCrew(stage)

  await stage.heading("2. The laptop's code is tested on buildbox, which has no clone of it")
  const rejected = await summonTester(stage, laptop, 'check my change', 'REJECT')

  await stage.heading('3. While desk is off, the laptop fixes the bug, without committing')
  await stage.typed('desk', 'crewmesh stop')
  await stage.stop('desk')
  await stage.typed('laptop', `$EDITOR ${authFile}    # ${buggyCheck}  becomes  ${fixedCheck}`)
  await writeCheck(stage.repository, fixedCheck)
  const passed = await summonTester(stage, laptop, 'check the fix', 'PASS')
  confirm('the fixed tree', (await laptop.verdictCheck()).subject, passed.tree)

  const note = { to: 'operator@desk', text: 'The expiry bug is fixed.' }
  await stage.typed('laptop', `crewmesh message ${note.to} '${note.text}'`)
  const sent = await laptop.message(note)
  confirm('mail for a stopped station', sent.state, 'queued')
  await stage.say(['It is ', state(sent.state), ' until desk is back.'])

  await stage.heading('4. A task goes through its gates. Two scripts on buildbox play engineer and reviewer')
  await shipTask(stage, laptop)
  await agreement(stage, laptop, buildbox)

  await stage.heading('5. The laptop leaves. desk returns, and catches up through buildbox')
  await stage.typed('laptop', 'crewmesh stop')
  await stage.stop('laptop')
  await stage.typed('desk', 'crewmesh start && crewmesh inbox && crewmesh verdict list')
  const desk = await stage.launch('desk', start)
  await agreement(stage, desk, buildbox)
  const mail = await desk.inbox()
  const verdicts = await desk.verdictList()
  confirm(
    "desk's inbox",
    mail.map(({ id }) => id),
    [sent.id],
  )
  confirm(
    "desk's verdicts",
    verdicts.slice(0, 2).map(({ result, subject }) => [result, subject]),
    [rejected, passed].map(({ verdict, tree }) => [verdict, tree]),
  )
  await stage.say(
    ...mail.flatMap(mailLines),
    ...verdicts.flatMap((verdict) => verdictLines(verdict).slice(0, 1)),
  )
  const { records, digest } = await agreement(stage, desk, buildbox)
  await stage.say(`desk and buildbox hold the same ${records} signed records.`)
  return { verdicts, records, digest }
}

async function formCrew(stage: Stage) {
  await stage.say('Three real stations on this machine: buildbox, laptop and desk.')
  await stage.heading('1. They form a crew, and buildbox offers a tester')
  await stage.typed('buildbox', 'crewmesh init && crewmesh invite')
  const buildbox = await stage.launch('buildbox', ({ home }) =>
    init({ home, listen, station: 'buildbox', crew: 'demo' }),
  )
  const admit = async (station: string) => {
    await stage.typed(station, 'crewmesh join INVITE')
    const { invite } = await buildbox.invite()
    return stage.launch(station, ({ home }) => join({ home, listen, station, invite }))
  }
  const [laptop, desk] = await Promise.all([admit('laptop'), admit('desk')])

  const owns = 'api=src/api/**'
  await stage.typed(
    'buildbox',
    `crewmesh persona add harbor --role tester --owns '${owns}' --run 'node ${testFile}'`,
  )
  // This very Node, since the one on the PATH may be a version manager's stand-in that needs the user's home.
  const env = [`NODE=${process.execPath}`]
  await buildbox.personaAdd({ name: 'harbor', role: 'tester', owns: [owns], env, run: `"$NODE" ${testFile}` })
  await offerTaskPersonas(buildbox)
  await agreement(stage, buildbox, laptop, desk)
  return { buildbox, laptop }
}

async function summonTester(stage: Stage, laptop: Client, task: string, expected: 'PASS' | 'REJECT') {
  await stage.typed('laptop', `crewmesh summon --owner ${authFile} '${task}' --wait`)
  const { id } = await laptop.summon({ owner: authFile, task })
  let report = ''
  for await (const text of decoded(laptop.screen({ name: id, follow: true }))) report += text
  const assignment = await laptop.wait({ id })
  await stage.say(
    ...quoted(report),
    ...quoted(assignment.reason ?? ''),
    ...outcomeLines(assignment).slice(0, 1),
  )
  confirm('the verdict', [assignment.verdict, assignment.station], [expected, 'buildbox'])
  // A tester that merely crashed would also REJECT.
  confirm('the failing checks', report.match(/^not ok/gm)?.length ?? 0, expected === 'REJECT' ? 1 : 0)
  return assignment
}

/** Waits until these stations count the same records. */
async function agreement({ signal }: Stage, first: Client, ...others: Client[]) {
  while (true) {
    const [status, ...rest] = await Promise.all([first.status(), ...others.map((other) => other.status())])
    if (rest.every(({ digest }) => digest === status.digest)) return status
    await delay(pollMs, undefined, { signal })
  }
}
