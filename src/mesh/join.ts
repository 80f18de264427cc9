import { CrewError, messageOf, receivedError } from '../base/errors.ts'
import { JoinReply, JoinRequest, type Welcome } from '../base/generated/wire.ts'
import { limits } from '../base/limits.ts'
import { FrameChannel } from './channel.ts'
import type { Invite } from './invite.ts'
import type { Mesh } from './mesh.ts'
import { stationAt } from './node.ts'

export const joinProtocol = '/crewmesh/join/1'

/** `admit` refuses by throwing a CrewError, which the newcomer is shown. */
export function serveJoins(
  mesh: Mesh,
  admit: (station: string, request: JoinRequest) => Promise<Welcome>,
): Promise<void> {
  return mesh.handle(joinProtocol, async (channel, connection) => {
    const request = await channel.receive(JoinRequest)
    const station = stationAt(connection)
    if (!request || !station) throw new Error('no request from a station')
    // Stop reading, so that a stranger cannot fill the buffer with further bytes.
    await channel.stream.closeRead()
    try {
      channel.send(JoinReply, {
        content: { $case: 'welcome', value: await admit(station, request) },
      })
    } catch (error) {
      if (!(error instanceof CrewError)) throw error
      channel.send(JoinReply, {
        content: { $case: 'refusal', value: { code: error.code, message: error.message } },
      })
    }
    await channel.stream.close()
  })
}

export async function askToJoin(
  mesh: Mesh,
  invite: Invite,
  request: Omit<JoinRequest, 'secret'>,
): Promise<Welcome> {
  const connection = await mesh.node.connect(invite.station, invite.addresses).catch((error) => {
    const remedy =
      'Check that it is running and that its port is open to this machine, then use the same invite again. ' +
      'If it is behind a router, get an invite from an admin that can be reached, or forward its port and run `crewmesh restart --announce HOST:PORT` there.'
    throw new CrewError('unreachable', `Cannot reach the inviting station: ${messageOf(error)}. ${remedy}`)
  })
  try {
    const channel = new FrameChannel(await connection.newStream(joinProtocol))
    channel.maxBytes = limits.frameBytes
    channel.send(JoinRequest, { ...request, secret: invite.secret })
    const content = (await channel.receive(JoinReply))?.content
    if (content?.$case === 'welcome') return content.value
    throw content ? receivedError(content.value.code, content.value.message) : new Error('it did not reply')
  } catch (error) {
    if (error instanceof CrewError) throw error
    throw new CrewError(
      'unreachable',
      `The inviting station broke off (${messageOf(error)}). Use the same invite again.`,
    )
  } finally {
    connection.abort(new Error('the join is over'))
  }
}
