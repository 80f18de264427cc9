import { setTimeout as delay } from 'node:timers/promises'
import type { Connection } from '@libp2p/interface'
import { CrewError } from '../base/errors.ts'
import type { Admission } from '../base/generated/records.ts'
import { Frame } from '../base/generated/wire.ts'
import { limits } from '../base/limits.ts'
import { release } from '../base/release.ts'
import type { FrameChannel } from './channel.ts'
import { Link } from './link.ts'
import { stationAt } from './node.ts'

/** What the mesh needs to know of the crew. */
export interface MembershipSource {
  self: string
  crew(): string
  members(): string[]
  addressesOf(station: string): string[]
  credentials(): Admission[]
  accepts(station: string, credentials: Admission[]): boolean
  /** Whether a station was once a member and no longer is. */
  isOut(station: string): boolean
}

export const dismissal = { $case: 'dismissal', value: true } as const

/** Exchanges Hellos. The dialler speaks first, so that a stranger who dials learns nothing. */
export async function greet(
  membership: MembershipSource,
  instance: string,
  channel: FrameChannel,
  connection: Connection,
): Promise<Link> {
  const station = stationAt(connection)
  const crew = membership.crew()
  const sayHello = () =>
    channel.send(Frame, {
      content: { $case: 'hello', value: { crew, release, instance, credentials: membership.credentials() } },
    })
  const isDialler = connection.direction === 'outbound'
  if (isDialler) sayHello()
  const content = (await channel.receive(Frame))?.content
  if (isDialler && content?.$case === 'dismissal')
    throw new CrewError('dismissed', 'it says that this station is no longer a member')
  const hello = content?.$case === 'hello' ? content.value : undefined
  if (hello?.crew === crew && membership.accepts(station, hello.credentials)) {
    if (!isDialler) sayHello()
    return new Link(connection, channel, hello)
  }
  if (!isDialler && membership.isOut(station)) {
    channel.send(Frame, { content: dismissal })
    await channel.stream.closeRead()
    await delay(limits.spareLinkMs)
  }
  throw new CrewError('not-a-member', 'not a member of this crew')
}
