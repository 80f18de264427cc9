import { CrewError } from '../../base/errors.ts'
import type { Crew } from '../../crew/kernel/crew.ts'
import { unknownName } from '../../crew/kernel/names.ts'
import { findMail } from '../../crew/mail/describe.ts'
import type { Channel, Thread } from '../../crew/threads/view.ts'
import type { Core } from '../kernel/core.ts'

/** Finds a thread by the id of any of its posts. */
export async function findThread({ crew }: Core, id: string): Promise<Thread> {
  const thread = crew.channels.threadOf(await findMail(crew, id))
  if (thread) return thread
  throw new CrewError('unknown-id', `No thread has the id "${id}". See \`crewmesh thread list\`.`)
}

export function channelNamed(crew: Crew, project: string | undefined, typed: string): Channel {
  const channels = crew.channels.of(project)
  const name = typed.trim().toLowerCase().replace(/^#/, '')
  const found = channels.find((channel) => channel.name === name)
  if (found) return found
  const { code, message } = unknownName(
    'channel',
    `#${name}`,
    channels.map((one) => `#${one.name}`),
  )
  throw new CrewError(code, `${message} Or make it with \`crewmesh channel create\`.`)
}
