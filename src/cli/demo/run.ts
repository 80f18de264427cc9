import { CrewError } from '../../base/errors.ts'
import { limits } from '../../base/limits.ts'
import { accent, nextStep } from '../../output/model/lines.ts'
import type { Invocation } from '../invocation.ts'
import { DemoEnvironment } from './environment.ts'
import { runScenario } from './scenario.ts'

export async function runDemo(cli: Invocation): Promise<void> {
  const startedAt = performance.now()
  const ending = new AbortController()
  // The handlers are never removed. npm forwards Ctrl-C, and that second signal must not stop the clean-up.
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP'])
    process.on(signal, () => ending.abort(new CrewError('interrupted', 'The demo was interrupted.')))
  const stuck = new CrewError('demo-failed', 'The demo got stuck at the last step shown.')
  setTimeout(() => ending.abort(stuck), limits.demoMs).unref()

  const demo = new DemoEnvironment(cli.liveOutput, ending.signal)
  const seen = await runScenario(demo)
    .catch((error) => {
      throw ending.signal.reason ?? error
    })
    .finally(() => demo.cleanUp())

  const seconds = Number(((performance.now() - startedAt) / 1000).toFixed(1))
  await cli.show({ ...seen, seconds }, () => [
    '',
    `That took ${seconds} s. The stations have stopped and their folder is gone.`,
    nextStep('Found a crew of your own', 'init'),
    ['See every command: ', accent('crewmesh --help')],
  ])
}
