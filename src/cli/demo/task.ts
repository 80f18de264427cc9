import type { Client } from '../../client/connect.ts'
import { packageLines } from '../../output/model/task.ts'
import type { Stage } from './environment.ts'
import { confirm } from './expect-equal.ts'
import { commitAll } from './repository.ts'

/** Commands stand in for the engineer and the reviewer. The first try is rejected. */
export async function offerTaskPersonas(buildbox: Client): Promise<void> {
  const forge = 'if grep -q REJECT; then echo "Tokens expire on time." > NEWS; else echo TODO > NEWS; fi'
  await buildbox.personaAdd({ name: 'forge', role: 'engineer', run: forge })
  await buildbox.personaAdd({ name: 'drift', role: 'reviewer', run: '! grep TODO NEWS' })
}

export async function shipTask(stage: Stage, laptop: Client): Promise<void> {
  const text = 'Announce the fix'
  await stage.typed('laptop', `git commit -a && crewmesh task new '${text}' --class trivial --wait`)
  await commitAll(stage.repository, 'Expire tokens on time')
  const { id } = await laptop.taskNew({ text, class: 'trivial' })
  const task = await laptop.taskShow({ id, wait: true })
  confirm('the task', [task.state, task.round], ['ready', 2])
  await stage.typed('laptop', 'crewmesh task ship ID --yes')
  await stage.say(...packageLines(await laptop.taskShip({ id })))
}
