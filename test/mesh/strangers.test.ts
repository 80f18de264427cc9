import { randomBytes } from 'node:crypto'
import { createConnection } from 'node:net'
import { afterEach, describe, expect, test } from 'vitest'
import { sha256 } from '../../src/base/bytes.ts'
import { BlobRequest, Credit, Frame, JoinReply, JoinRequest } from '../../src/base/generated/wire.ts'
import { limits } from '../../src/base/limits.ts'
import { signAdmission } from '../../src/crew/members/credentials.ts'
import { identityFromSeed } from '../../src/log/identity.ts'
import { parseEndpoint } from '../../src/mesh/address.ts'
import { blobProtocol } from '../../src/mesh/blob-protocol.ts'
import type { FrameChannel } from '../../src/mesh/channel.ts'
import { joinProtocol } from '../../src/mesh/join.ts'
import { linkProtocol } from '../../src/mesh/mesh.ts'
import type { Muxer } from '../../src/mesh/patches/muxers.ts'
import { shared, TestStation } from '../support/stations.ts'
import { visit } from '../support/visitor.ts'

const secret = 'for members only'
let station: TestStation
let before: Awaited<ReturnType<TestStation['client']['status']>>

shared(async () => {
  station = await new TestStation('station').found()
  await station.client.reportSend({ to: station.address, content: secret })
  before = await station.client.status()
})

afterEach(async () => expect(await station.client.status()).toEqual(before))

/** Says something on a new stream, and counts the bytes that come back before the station ends it. */
async function answerTo(
  muxer: Muxer,
  protocol: string,
  say: (channel: FrameChannel) => void,
  seed?: Uint8Array,
) {
  const { open } = await visit(station, { muxer, seed })
  let bytes = 0
  try {
    const channel = await open(protocol)
    say(channel)
    for await (const chunk of channel.stream) bytes += chunk.byteLength
  } catch (error) {
    expect((error as Error).name).toMatch(/^(?:Stream(?:Reset|State)|UnexpectedEOF)Error$/)
  }
  return bytes
}

test('junk on the bare port is hung up on', async () => {
  const socket = createConnection(parseEndpoint(before.listen))
  socket.on('error', () => {}).resume()
  socket.write(Buffer.alloc(100_000, 0xff))
  await expect.poll(() => socket.destroyed).toBe(true)
})

describe.for(['yamux', 'mplex'] as const)('on %s, a stranger gets nothing', (muxer) => {
  test.for([linkProtocol, joinProtocol])('for junk or an oversized frame on %s', async (protocol) => {
    const junk = Buffer.of(3, 0xff, 0xff, 0xff)
    expect(await answerTo(muxer, protocol, ({ stream }) => stream.send(junk))).toBe(0)
    const oversized = { secret: Buffer.alloc(limits.strangerFrameBytes), name: '', nameIsDefault: false }
    expect(await answerTo(muxer, protocol, (channel) => channel.send(JoinRequest, oversized))).toBe(0)
  })

  test('for asking without a greeting', async () => {
    const want = { $case: 'want' as const, value: { station: before.stationId, have: [] } }
    expect(await answerTo(muxer, linkProtocol, (channel) => channel.send(Frame, { content: want }))).toBe(0)
  })

  test('for an admission that it signed itself', async () => {
    const seed = randomBytes(32)
    const identity = identityFromSeed(seed)
    const grant = { station: identity.station, name: 'stranger', admin: true, invite: sha256('') }
    const credentials = [{ ...signAdmission(before.crewId, identity, grant), by: before.stationId }]
    const hello = { crew: before.crewId, release: '', instance: '', credentials }
    const greet = (channel: FrameChannel) =>
      channel.send(Frame, { content: { $case: 'hello', value: hello } })
    expect(await answerTo(muxer, linkProtocol, greet, seed)).toBe(0)
  })

  test('for the hash of a report', async () => {
    const ask = (channel: FrameChannel) => {
      channel.send(BlobRequest, { source: { $case: 'hash', value: sha256(secret) }, offset: 0, soFar: false })
      channel.send(Credit, { bytes: limits.blobWindowBytes })
    }
    expect(await answerTo(muxer, blobProtocol, ask)).toBe(0)
  })

  test('but a refusal, for a guessed invite', async () => {
    const channel = await (await visit(station, { muxer })).open(joinProtocol)
    channel.send(JoinRequest, { secret: randomBytes(16), name: 'stranger', nameIsDefault: false })
    expect((await channel.receive(JoinReply))?.content).toMatchObject({ value: { code: 'bad-invite' } })
  })
})
