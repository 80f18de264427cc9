// The background station process. Its parent sends one Launch, and gets progress reports and then the
// outcome.

import { once } from 'node:events'
import { codeOf, messageOf } from '../base/errors.ts'
import type { LaunchProgress } from './members/enrolment.ts'
import type { LaunchReply } from './server/launch.ts'

process.title = 'crewmesh station'

const [launch] = await once(process, 'message')
// The empty callback keeps `send` from raising an error if the parent has exited.
const onProgress = (progress: LaunchProgress) => process.send?.({ progress } satisfies LaunchReply, () => {})
// The bundle is imported dynamically, so that a broken installation is reported to the parent. Nobody reads
// this process's stderr.
const daemon: Promise<typeof import('./daemon.ts')> = import(new URL('bundle.js', import.meta.url).href)
const running = daemon.then(({ becomeStation }) => becomeStation(launch, undefined, onProgress))
const reply = await running.then(
  ({ launched }): LaunchReply => ({ launched }),
  (error): LaunchReply => ({
    // The error is recognised by name and not by `instanceof`, since the bundle has its own copy of the
    // class.
    error: {
      code: (error?.name === 'CrewError' && codeOf(error)) || 'cannot-start',
      message: messageOf(error),
    },
  }),
)
process.send?.(reply, () => {
  if ('error' in reply) process.exit(1)
})
