import { setFlagsFromString } from 'node:v8'
import { stackOf } from '../base/errors.ts'
import { homeLayout } from '../base/home.ts'
import { logFile, type Say } from './kernel/log-file.ts'
import type { OnProgress } from './members/enrolment.ts'
import { boot, type Running } from './server/boot.ts'
import type { Launch } from './server/launch.ts'

/**
 * These V8 flags are set at run time. On the command line, a flag that Node had dropped would stop it from
 * starting.
 */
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
  // Most unhandled rejections come from a connection that closed while libp2p was using it. They are only
  // logged, because exiting would interrupt every running assignment.
  process.on('unhandledRejection', (error) => say(`unhandled: ${stackOf(error)}`))

  const running = await boot(launch, say, onProgress)
  for (const signal of ['SIGTERM', 'SIGINT', 'SIGHUP']) process.on(signal, running.stop)
  void running.stopped.then(() => process.exit(0))
  return running
}
