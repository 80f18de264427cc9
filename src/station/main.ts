// The background station process. Its parent sends one Launch and gets one LaunchReply.
import { once } from 'node:events'
import { CrewError, messageOf } from '../base/errors.ts'
import type { LaunchReply } from './launch.ts'

process.title = 'crewmesh station'

const [launch] = await once(process, 'message')
// Loaded here, so that a broken installation is told to the parent. Nobody reads this process's stderr.
const running = import('./daemon.ts').then(({ becomeStation }) => becomeStation(launch))
const reply = await running.then(
  ({ launched }): LaunchReply => ({ launched }),
  (error): LaunchReply => ({
    error: { code: error instanceof CrewError ? error.code : 'cannot-start', message: messageOf(error) },
  }),
)
process.send?.(reply, () => {
  if ('error' in reply) process.exit(1)
})
