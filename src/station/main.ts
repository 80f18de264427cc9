// The background station process. Its parent sends one Launch and gets any progress, then the outcome.
import { once } from 'node:events'
import { CrewError, messageOf } from '../base/errors.ts'
import type { LaunchProgress, LaunchReply } from './launch.ts'

process.title = 'crewmesh station'

const [launch] = await once(process, 'message')
// With a callback, a parent that has gone is no error.
const onProgress = (progress: LaunchProgress) => process.send?.({ progress } satisfies LaunchReply, () => {})
// Loaded here, so that a broken installation is told to the parent. Nobody reads this process's stderr.
const running = import('./daemon.ts').then(({ becomeStation }) =>
  becomeStation(launch, undefined, onProgress),
)
const reply = await running.then(
  ({ launched }): LaunchReply => ({ launched }),
  (error): LaunchReply => ({
    error: { code: error instanceof CrewError ? error.code : 'cannot-start', message: messageOf(error) },
  }),
)
process.send?.(reply, () => {
  if ('error' in reply) process.exit(1)
})
