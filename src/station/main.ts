// The background station process. Its parent sends one Launch and gets one LaunchReply.
import { once } from 'node:events'
import { CrewError, messageOf } from '../base/errors.ts'
import { becomeStation } from './daemon.ts'
import type { LaunchReply } from './launch.ts'

process.title = 'crewmesh station'

const [launch] = await once(process, 'message')
const reply = await becomeStation(launch).then(
  ({ launched }): LaunchReply => ({ launched }),
  (error): LaunchReply => ({
    error: { code: error instanceof CrewError ? error.code : 'cannot-start', message: messageOf(error) },
  }),
)
process.send?.(reply, () => {
  if ('error' in reply) process.exit(1)
})
