import type { join, Started } from '../client/lifecycle.ts'
import { caution, counted, faint, type Line, nextStep, strong } from '../output/model/lines.ts'
import type { Invocation } from './invocation.ts'
import { withProgress } from './progress.ts'

// Output and progress that `init` and `join` share with the first run.

export const runningLine = ({ station, listen, pid, alreadyRunning }: Started): Line => [
  strong(station),
  ` is ${alreadyRunning ? 'already ' : ''}running on ${listen} `,
  faint(`(pid ${pid})`),
]

const keepRunning = nextStep('Keep it running after a restart of this machine', 'service install')

export const foundedLines = (founded: Started): Line[] => [
  ['Founded the crew ', strong(founded.crew), '.'],
  runningLine(founded),
  '',
  caution('This recovery key outranks every admin.'),
  caution('It is stored nowhere and will not be shown again:'),
  ['  ', strong(founded.recoveryKey ?? '')],
  '',
  nextStep('Add another machine', 'invite'),
  keepRunning,
]

export const joinedLines = (joined: Started): Line[] => [
  ['Joined the crew ', strong(joined.crew), '.'],
  runningLine(joined),
  nextStep('See who you can summon', 'list'),
  keepRunning,
]

export async function joinWithProgress(
  cli: Invocation,
  options: Parameters<typeof join>[0],
): Promise<Started> {
  const lifecycle = await import('../client/lifecycle.ts')
  let records = 0
  const onProgress = (progress: { records: number }) => {
    records = progress.records
  }
  return withProgress(
    cli,
    () => (records > 0 ? `Catching up: ${counted(records, 'record')}` : 'Reaching the inviting station…'),
    () => lifecycle.join({ ...options, home: cli.home, onProgress }),
  )
}
