import { setFlagsFromString } from 'node:v8'
import { stackOf } from '../base/errors.ts'
import { homeLayout } from '../base/home.ts'
import { logFile, type Say } from './kernel/log-file.ts'
import type { OnProgress } from './members/enrolment.ts'
import { boot, type Running } from './server/boot.ts'
import type { Launch } from './server/launch.ts'

/** Not on the command line, where a Node that had dropped one of these flags would refuse to start. */
function tuneCollector(): void {
  setFlagsFromString('--semi-space-growth-factor=8')
  // On a machine with memory to spare, V8 lets garbage grow to four times what is live.
  setFlagsFromString('--heap-growing-percent=50')
}

/** Makes this process a station until it is told to stop, and then ends the process. */
export async function becomeStation(
  launch: Launch,
  alsoSay?: Say,
  onProgress?: OnProgress,
): Promise<Running> {
  tuneCollector()
  const toFile = logFile(homeLayout(launch.home).logFile)
  const say: Say = (text) => {
    toFile(text)
    alsoSay?.(text)
  }

  process.on('uncaughtException', (error) => {
    say(`crashed: ${stackOf(error)}`)
    process.exit(1)
  })
  // Mostly from a connection that closed under libp2p, which is no reason to drop everyone's work.
  process.on('unhandledRejection', (error) => say(`unhandled: ${stackOf(error)}`))

  const running = await boot(launch, say, onProgress)
  for (const signal of ['SIGTERM', 'SIGINT', 'SIGHUP']) process.on(signal, running.stop)
  void running.stopped.then(() => process.exit(0))
  return running
}
