import { setTimeout as delay } from 'node:timers/promises'
import type { Client } from '../../client/connect.ts'
import { init, join, start } from '../../client/lifecycle.ts'
import { outcomeLines } from '../../output/model/assignment.ts'
import { quoted, state } from '../../output/model/lines.ts'
import { mailLines, verdictLines } from '../../output/model/records.ts'
import { decoded } from '../../output/terminal/harmless.ts'
import type { DemoEnvironment } from './environment.ts'
import { expectEqual } from './expect-equal.ts'
import { authFile, buggyCheck, createRepository, fixedCheck, testFile, writeCheck } from './repository.ts'
import { addTaskPersonas, shipTask } from './task.ts'

const listen = '127.0.0.1:0'
const pollMs = 20

/** Runs the demo's steps and resolves with their results. Rejects if a result is not the one described. */
export async function runScenario(demo: DemoEnvironment) {
  await createRepository(demo.repository)
  const { buildbox, laptop } = await formCrew(demo)

  await demo.heading("2. The laptop's code is tested on buildbox, which has no clone of it")
  const rejected = await summonTester(demo, laptop, 'check my change', 'REJECT')

  await demo.heading('3. While desk is off, the laptop fixes the bug, without committing')
  await demo.showCommand('desk', 'crewmesh stop')
  await demo.stop('desk')
  await demo.showCommand('laptop', `$EDITOR ${authFile}    # ${buggyCheck}  becomes  ${fixedCheck}`)
  await writeCheck(demo.repository, fixedCheck)
  const passed = await summonTester(demo, laptop, 'check the fix', 'PASS')
  expectEqual('the fixed tree', (await laptop.verdictCheck()).subject, passed.tree)

  const note = { to: 'operator@desk', text: 'The expiry bug is fixed.' }
  await demo.showCommand('laptop', `crewmesh message ${note.to} '${note.text}'`)
  const sent = await laptop.message(note)
  expectEqual('mail for a stopped station', sent.state, 'queued')
  await demo.say(['It is ', state(sent.state), ' until desk is back.'])

  await demo.heading('4. A task goes through its gates. Two scripts on buildbox play engineer and reviewer')
  await shipTask(demo, laptop)
  await waitUntilSynced(demo, laptop, buildbox)

  await demo.heading('5. The laptop leaves. desk returns, and catches up through buildbox')
  await demo.showCommand('laptop', 'crewmesh stop')
  await demo.stop('laptop')
  await demo.showCommand('desk', 'crewmesh start && crewmesh inbox && crewmesh verdict list')
  const desk = await demo.launch('desk', start)
  await waitUntilSynced(demo, desk, buildbox)
  const mail = await desk.inbox()
  const verdicts = await desk.verdictList()
  expectEqual(
    "desk's inbox",
    mail.map(({ id }) => id),
    [sent.id],
  )
  expectEqual(
    "desk's verdicts",
    verdicts.slice(0, 2).map(({ result, subject }) => [result, subject]),
    [rejected, passed].map(({ verdict, tree }) => [verdict, tree]),
  )
  await demo.say(
    ...mail.flatMap(mailLines),
    ...verdicts.flatMap((verdict) => verdictLines(verdict).slice(0, 1)),
  )
  const { records, digest } = await waitUntilSynced(demo, desk, buildbox)
  await demo.say(`desk and buildbox hold the same ${records} signed records.`)
  return { verdicts, records, digest }
}

async function formCrew(demo: DemoEnvironment) {
  await demo.say('Three real stations on this machine: buildbox, laptop and desk.')
  await demo.heading('1. They form a crew, and buildbox offers a tester')
  await demo.showCommand('buildbox', 'crewmesh init && crewmesh invite')
  const buildbox = await demo.launch('buildbox', ({ home }) =>
    init({ home, listen, station: 'buildbox', crew: 'demo' }),
  )
  const admit = async (station: string) => {
    await demo.showCommand(station, 'crewmesh join INVITE')
    const { invite } = await buildbox.invite()
    return demo.launch(station, ({ home }) => join({ home, listen, station, invite }))
  }
  const [laptop, desk] = await Promise.all([admit('laptop'), admit('desk')])

  const owns = 'api=src/api/**'
  await demo.showCommand(
    'buildbox',
    `crewmesh persona add harbor --role tester --owns '${owns}' --run 'node ${testFile}'`,
  )
  // The tester runs this same Node. The one on the PATH may be a version manager's shim, which needs the
  // user's home.
  const env = [`NODE=${process.execPath}`]
  await buildbox.personaAdd({ name: 'harbor', role: 'tester', owns: [owns], env, run: `"$NODE" ${testFile}` })
  await addTaskPersonas(buildbox)
  await waitUntilSynced(demo, buildbox, laptop, desk)
  return { buildbox, laptop }
}

async function summonTester(
  demo: DemoEnvironment,
  laptop: Client,
  task: string,
  expected: 'PASS' | 'REJECT',
) {
  await demo.showCommand('laptop', `crewmesh summon --owner ${authFile} '${task}' --wait`)
  const { id } = await laptop.summon({ owner: authFile, task })
  let report = ''
  for await (const text of decoded(laptop.screen({ name: id, follow: true }))) report += text
  const assignment = await laptop.wait({ id })
  await demo.say(
    ...quoted(report),
    ...quoted(assignment.reason ?? ''),
    ...outcomeLines(assignment).slice(0, 1),
  )
  expectEqual('the verdict', [assignment.verdict, assignment.station], [expected, 'buildbox'])
  // A tester that merely crashed would also REJECT, so the failing checks are counted too.
  expectEqual('the failing checks', report.match(/^not ok/gm)?.length ?? 0, expected === 'REJECT' ? 1 : 0)
  return assignment
}

/** Waits until these stations count the same records. */
async function waitUntilSynced({ signal }: DemoEnvironment, first: Client, ...others: Client[]) {
  while (true) {
    const [status, ...rest] = await Promise.all([first.status(), ...others.map((other) => other.status())])
    if (rest.every(({ digest }) => digest === status.digest)) return status
    await delay(pollMs, undefined, { signal })
  }
}
