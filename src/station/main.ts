// The background station process. Its parent sends one Launch and gets any progress, then the outcome.

import { once } from 'node:events'
import { codeOf, messageOf } from '../base/errors.ts'
import type { LaunchProgress } from './members/enrolment.ts'
import type { LaunchReply } from './server/launch.ts'

process.title = 'crewmesh station'

const [launch] = await once(process, 'message')
// With a callback, a parent that has gone is no error.
const onProgress = (progress: LaunchProgress) => process.send?.({ progress } satisfies LaunchReply, () => {})
// Loaded here, so that a broken installation is told to the parent. Nobody reads this process's stderr.
const daemon: Promise<typeof import('./daemon.ts')> = import(new URL('bundle.js', import.meta.url).href)
const running = daemon.then(({ becomeStation }) => becomeStation(launch, undefined, onProgress))
const reply = await running.then(
  ({ launched }): LaunchReply => ({ launched }),
  (error): LaunchReply => ({
    // By name, since the bundle has its own copy of the class.
    error: {
      code: (error?.name === 'CrewError' && codeOf(error)) || 'cannot-start',
      message: messageOf(error),
    },
  }),
)
process.send?.(reply, () => {
  if ('error' in reply) process.exit(1)
})
