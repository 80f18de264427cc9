import { existsSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { Frame } from '../../src/base/generated/wire.ts'
import { limits } from '../../src/base/limits.ts'
import { connect } from '../../src/client/index.ts'
import { kinds } from '../../src/crew/kernel/kinds.ts'
import { realEnvironment } from '../../src/log/environment.ts'
import { identityFromSeed } from '../../src/log/identity.ts'
import { Segment } from '../../src/log/segment.ts'
import { linkProtocol } from '../../src/mesh/mesh.ts'
import { operations } from '../../src/station/server/operations.ts'
import { stateOf } from '../assignments/project.ts'
import { summons } from '../support/drafts.ts'
import { messageTo } from '../support/simulated-station.ts'
import { refusal, startCrew, type TestStation, temporaryFolder, textsOf } from '../support/stations.ts'
import { visit } from '../support/visitor.ts'

/** Takes the place of a stopped member, with its key and none of its manners. */
async function rogue(member: TestStation, target: TestStation) {
  await member.stop()
  const seed = Buffer.from(readFileSync(join(member.home, 'station.key'), 'utf8').trim(), 'hex')
  const { crewId: crew } = await target.client.status()
  const channel = await (await visit(target, { seed })).open(linkProtocol)
  channel.maxBytes = limits.frameBytes
  const send = (content) => channel.send(Frame, { content })
  send({ $case: 'hello', value: { crew, release: '', instance: 'rogue', credentials: [] } })
  const identity = identityFromSeed(seed)
  const push = (draft, station = identity.station) => {
    const header = {
      crew,
      log: Buffer.from(realEnvironment.random(16)).toString('hex'),
      position: 0,
      parents: [],
      clock: Date.now() * 1000,
      time: Date.now(),
    }
    const segment = Segment.seal(header, [draft], { ...identity, station }, realEnvironment)
    send({ $case: 'push', value: { segments: [segment.bytes] } })
    return segment.entries[0].id
  }
  return { channel, send, push }
}

test("a member cannot forge another's records, summon what it may not, or answer for its host", async () => {
  const [host, desk, member] = await startCrew('host', 'desk', 'member')
  const marker = join(temporaryFolder(), 'ran')
  await host.client.personaAdd({ name: 'forge', run: `touch '${marker}'`, allow: ['desk'] })
  const [to, deskId] = await Promise.all(
    [host, desk].map(async ({ client }) => ({ id: (await client.status()).stationId })),
  )
  const { push } = await rogue(member, host)
  push(messageTo([to], 'as desk'), deskId.id)
  push(summons(to, { code: undefined }), deskId.id)
  const id = push(summons(to, { code: undefined }))
  push(kinds.answer.draft({ assignment: id, question: id, approved: true }))
  push(messageTo([to], 'as itself'))
  await expect.poll(() => stateOf(host, id).catch(() => '')).toBe('refused')
  await expect.poll(async () => textsOf(await host.client.inbox({ all: true }))).toEqual(['as itself'])
  expect([existsSync(marker), (await host.client.assignments()).length]).toEqual([false, 1])
  expect(host.logText()).toContain('bad-signature')
})

test('a member that floods requests or sends too long a frame loses its link, and nothing else happens', async () => {
  const [host, member] = await startCrew('host', 'member')
  const { stationId: station } = await host.client.status()
  const flooder = await rogue(member, host)
  const want = Buffer.from(
    Frame.encode({ content: { $case: 'want', value: { station, have: [] } } }).finish(),
  )
  flooder.channel.stream.send(
    Buffer.concat(Array(4 * limits.peerRequests).fill(Buffer.concat([Buffer.of(want.length), want]))),
  )
  await expect.poll(() => host.logText()).toContain('requests waiting')
  const longWinded = await rogue(member, host)
  longWinded.channel.stream.send(Buffer.from('ffffffff07', 'hex'))
  await expect.poll(() => host.logText().match(/lost the link/g).length).toBeGreaterThanOrEqual(3)
  await member.start()
  expect((await member.client.message({ to: host.address, text: 'hello', wait: true })).state).toBe('stored')
})

test("a persona's token gets none of the operator's operations, and is stopped in a loop", async () => {
  const [{ home }] = await startCrew('laptop')
  const persona = await connect({ home })
  await persona.guestJoin({ name: 'lead' })
  const reserved = Object.keys(operations).filter((name) => operations[name].who === 'operator')
  expect(reserved).toEqual(
    expect.arrayContaining([
      'invite',
      'stationRemove',
      'leave',
      'rekeyPrepare',
      'personaEdit',
      'approve',
      'taskShip',
      'gc',
    ]),
  )
  for (const name of reserved) {
    const call = persona[name]({})
    expect(await refusal(call.next?.() ?? call)).toMatchObject({ code: 'forbidden' })
  }
  await Promise.all(Array.from({ length: limits.personaCalls - reserved.length }, () => persona.list()))
  expect(await refusal(persona.list())).toMatchObject({ code: 'too-fast' })
  await persona.close()
})
