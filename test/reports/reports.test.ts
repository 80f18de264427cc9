import { randomBytes } from 'node:crypto'
import { existsSync, readdirSync, readFileSync, renameSync, statSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { beforeEach, expect, test } from 'vitest'
import { sha256 } from '../../src/base/bytes.ts'
import { BlobPart, BlobRequest, Frame } from '../../src/base/generated/wire.ts'
import { homeLayout } from '../../src/base/home.ts'
import { limits } from '../../src/base/limits.ts'
import { connect } from '../../src/client/index.ts'
import { blobProtocol } from '../../src/mesh/blob-protocol.ts'
import { FrameChannel } from '../../src/mesh/channel.ts'
import { linkProtocol } from '../../src/mesh/mesh.ts'
import { loadSeed } from '../../src/station/kernel/settings.ts'
import {
  bytesOf,
  converged,
  refusal,
  shared,
  startCrew,
  type TestStation,
  take,
} from '../support/stations.ts'
import { visit } from '../support/visitor.ts'

let writer: TestStation
let reader: TestStation
let third: TestStation

shared(async () => {
  ;[writer, reader, third] = await startCrew('writer', 'reader', 'third')
})

beforeEach(async () => {
  await Promise.all([writer, reader, third].map((station) => station.pid || station.start()))
  await converged(writer, reader, third)
})

const read = (station: TestStation, id: string, follow = false) =>
  bytesOf(station.client.reportRead({ id, follow }))
const blobsOf = (station: TestStation, ...path: string[]) => join(homeLayout(station.home).blobs, ...path)
const held = (station: TestStation, id: string) =>
  expect.poll(() => station.client.reportShow({ id })).toMatchObject({ here: true })

async function sendRandom(bytes: number) {
  const content = randomBytes(bytes)
  const { id } = await writer.client.reportSend({ to: reader.address, content })
  return { id, content, hash: sha256(content) }
}

/** Opens a report and writes its start. Resolves once the reader's station knows of it. */
async function begin(text: string, client = writer.client) {
  const { id } = await client.reportOpen({ to: reader.address })
  const write = (more: string) => client.reportWrite({ id, content: Buffer.from(more) })
  await write(text)
  await client.delivery({ id, wait: true })
  return { id, write }
}

function spoilFirstByte(path: string): void {
  writeFileSync(path, Buffer.of(readFileSync(path).readUInt8(0) ^ 1), { flag: 'r+' })
}

test.for([0, 1, limits.blobChunkBytes, 5_000_001])('a report of %i bytes is read exactly', async (bytes) => {
  const { id, hash } = await sendRandom(bytes)
  await writer.client.delivery({ id, wait: true })
  expect(sha256(await read(reader, id))).toBe(hash)
  expect(sha256(await read(writer, id))).toBe(hash)
  expect(await reader.client.inbox()).toMatchObject([{ report: id, from: writer.address }])
  await held(reader, id)
  expect(await reader.client.reportList({ limit: 1 })).toMatchObject([{ id, bytes, state: 'complete' }])
})

test('an unknown report, recipient or size is refused', async () => {
  expect(await refusal(read(reader, 'ffffffffff'))).toMatchObject({ code: 'unknown-id' })
  expect(await refusal(writer.client.reportSend({ to: 'nobody', content: '' }))).toMatchObject({
    code: 'unknown-name',
  })
  const huge = writer.client.reportOpen({ to: reader.address, bytes: limits.reportBytes + 1 })
  expect(await refusal(huge)).toMatchObject({ code: 'too-large' })
})

test('a report is read on another station while it is being written', async () => {
  const { id, write } = await begin('first ')
  expect(await reader.client.reportShow({ id })).toMatchObject({ state: 'writing', here: false })
  const following = reader.client.reportRead({ id, follow: true })
  expect(String(await take(following, 1))).toBe('first ')
  await write('second ')
  expect(String(await take(following, 1))).toBe('second ')
  expect(String(await read(reader, id))).toBe('first second ')
  await write('last')
  await writer.client.reportClose({ id })
  expect(String(await bytesOf(following))).toBe('last')
})

/** The size of each copy that the station is making of what others are writing. */
const copiesOn = (station: TestStation) =>
  readdirSync(blobsOf(station, 'new')).map((name) => statSync(blobsOf(station, 'new', name)).size)

test('a recipient copies a report while it is written, and does not fetch it again', async () => {
  const { id } = await begin('only once')
  await expect.poll(() => copiesOn(reader)).toEqual([9])
  // A second transfer would now fail its check.
  spoilFirstByte(blobsOf(writer, 'live', id))
  await writer.client.reportClose({ id })
  await held(reader, id)
  expect(String(await read(reader, id))).toBe('only once')
  await expect.poll(() => copiesOn(reader)).toEqual([])
})

test('a copy that differs from what is signed is not kept', async () => {
  await reader.stop()
  const { id } = await writer.client.reportOpen({ to: reader.address })
  await writer.client.reportWrite({ id, content: Buffer.from('as signed') })
  spoilFirstByte(blobsOf(writer, 'live', id))
  await reader.start()
  await converged(writer, reader)
  const following = reader.client.reportRead({ id, follow: true })
  await take(following, 1)
  spoilFirstByte(blobsOf(writer, 'live', id))
  await writer.client.reportClose({ id })
  expect(await refusal(bytesOf(following))).toMatchObject({ code: 'report-changed' })
  expect(String(await read(reader, id))).toBe('as signed')
})

test('a report whose writing client goes away is kept, and marked as cut short', async () => {
  const client = await connect({ home: writer.home })
  const { id } = await begin('so far', client)
  const followed = read(reader, id, true)
  await client.close()
  expect(String(await followed)).toBe('so far')
  expect(await reader.client.reportShow({ id })).toMatchObject({ state: 'cut-short', bytes: 6 })
})

test('a follower gets the rest of a report whose station was killed, once it is back', async () => {
  const { id, write } = await begin('before ')
  const announced = await begin('')
  const following = reader.client.reportRead({ id, follow: true })
  await take(following, 1)
  reader.signal('SIGSTOP')
  await write('the crash')
  await writer.kill()
  reader.signal('SIGCONT')
  expect(await refusal(read(reader, id))).toMatchObject({ code: 'unavailable' })
  // What a crash between a report's record and its file leaves.
  renameSync(blobsOf(writer, 'live', announced.id), blobsOf(writer, 'live', 'placeholder'))

  await writer.start()
  expect(String(await bytesOf(following))).toBe('the crash')
  expect(await reader.client.reportShow({ id })).toMatchObject({ state: 'cut-short', bytes: 16 })
  expect(await writer.client.reportShow({ id: announced.id })).toMatchObject({ state: 'cut-short', bytes: 0 })
})

test('a third station passes a report on, when sender and recipient are never online together', async () => {
  await reader.stop()
  const { id, hash } = await sendRandom(1_000_000)
  await held(third, id)
  await writer.stop()
  await reader.start()
  await held(reader, id)
  expect(sha256(await read(reader, id))).toBe(hash)
})

test('a corrupt copy is refused, and fetched elsewhere', async () => {
  await reader.stop()
  const { id, hash } = await sendRandom(1_000_000)
  await held(third, id)
  await third.stop()
  spoilFirstByte(blobsOf(writer, hash))
  await reader.start()
  await converged(writer, reader)
  expect(await refusal(read(reader, id))).toMatchObject({
    code: 'unavailable',
    message: expect.stringContaining('does not match its hash'),
  })
  expect(existsSync(blobsOf(reader, hash))).toBe(false)

  const followed = read(reader, id, true)
  await third.start()
  expect(sha256(await followed)).toBe(hash)
  expect(sha256(await read(writer, id))).toBe(hash)
})

test('a transfer that is cut resumes from its offset, even after a crash', async () => {
  await Promise.all([reader.stop(), third.stop()])
  const { id, hash, content } = await sendRandom(1_000_000)
  const cutAt = 300_000
  renameSync(blobsOf(writer, hash), blobsOf(writer, 'withheld'))
  await reader.start()
  await converged(writer, reader)

  // In the third station's place, a holder that freezes part of the way through.
  const { node, open } = await visit(reader, { seed: await loadSeed(homeLayout(third.home), false) })
  await node.libp2p.handle(blobProtocol, async (stream) => {
    const channel = new FrameChannel(stream)
    await channel.receive(BlobRequest)
    channel.send(BlobPart, { content: { $case: 'data', value: content.subarray(0, cutAt) } })
  })
  const hello = { crew: (await reader.client.status()).crewId, release: '', instance: '', credentials: [] }
  ;(await open(linkProtocol)).send(Frame, { content: { $case: 'hello', value: hello } })
  await expect.poll(() => statSync(blobsOf(reader, 'partial', hash)).size).toBe(cutAt)
  await reader.kill()

  // Only a transfer that skips what it already has can come out whole.
  spoilFirstByte(blobsOf(writer, 'withheld'))
  renameSync(blobsOf(writer, 'withheld'), blobsOf(writer, hash))
  await reader.start()
  expect(sha256(await read(reader, id, true))).toBe(hash)
})
