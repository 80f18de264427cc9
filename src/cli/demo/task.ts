import type { Client } from '../../client/connect.ts'
import { shipPackageLines } from '../../output/model/task.ts'
import type { DemoEnvironment } from './environment.ts'
import { expectEqual } from './expect-equal.ts'
import { commitAll } from './repository.ts'

/** Adds shell commands that play the engineer and the reviewer. The engineer's first try is rejected. */
export async function addTaskPersonas(buildbox: Client): Promise<void> {
  const forge = 'if grep -q REJECT; then echo "Tokens expire on time." > NEWS; else echo TODO > NEWS; fi'
  await buildbox.personaAdd({ name: 'forge', role: 'engineer', run: forge })
  await buildbox.personaAdd({ name: 'drift', role: 'reviewer', run: '! grep TODO NEWS' })
}

export async function shipTask(demo: DemoEnvironment, laptop: Client): Promise<void> {
  const text = 'Announce the fix'
  await demo.showCommand('laptop', `git commit -a && crewmesh task new '${text}' --class trivial --wait`)
  await commitAll(demo.repository, 'Expire tokens on time')
  const { id } = await laptop.taskNew({ text, class: 'trivial' })
  const task = await laptop.taskShow({ id, wait: true })
  expectEqual('the task', [task.state, task.round], ['ready', 2])
  await demo.showCommand('laptop', 'crewmesh task ship ID --yes')
  await demo.say(...shipPackageLines(await laptop.taskShip({ id })))
}
