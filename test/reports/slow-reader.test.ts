import { execFileSync } from 'node:child_process'
import { randomBytes } from 'node:crypto'
import { readFileSync, writeFileSync } from 'node:fs'
import { setTimeout as delay } from 'node:timers/promises'
import { expect, test } from 'vitest'
import { sha256 } from '../../src/base/bytes.ts'
import { homeLayout } from '../../src/base/home.ts'
import { limits } from '../../src/base/limits.ts'
import type { Muxer } from '../../src/mesh/patches/muxers.ts'
import { bytesOf, converged, startCrew, type TestStation, take } from '../support/stations.ts'

const MiB = 2 ** 20
const pauseSeconds = 30

const memoryOf = ({ pid }: TestStation) =>
  1024 * Number(execFileSync('ps', ['-o', 'rss=', '-p', String(pid)]))

async function pauseOn(muxer: Muxer, content: Buffer): Promise<void> {
  const [writer, reader] = await startCrew('writer', 'reader')
  await reader.stop()
  const { settings } = homeLayout(reader.home)
  writeFileSync(settings, JSON.stringify({ ...JSON.parse(readFileSync(settings, 'utf8')), muxers: [muxer] }))
  await reader.start()
  await converged(writer, reader)

  // A closed report is read from the reader's own disk. An open one stalls the libp2p stream itself.
  const closed = await writer.client.reportSend({ to: reader.address, content })
  await expect.poll(() => reader.client.reportShow({ id: closed.id })).toMatchObject({ here: true })
  const open = await writer.client.reportOpen({ to: reader.address })
  for (let start = 0; start < content.length; start += limits.reportChunkBytes)
    await writer.client.reportWrite({
      ...open,
      content: content.subarray(start, start + limits.reportChunkBytes),
    })
  await writer.client.delivery({ ...open, wait: true })

  const stations = [writer, reader].map((station) => ({
    station,
    memory: memoryOf(station),
    log: station.logText(),
  }))
  const streams = [closed, open].map(({ id }) => reader.client.reportRead({ id }))
  const beginnings = await Promise.all(streams.map((stream) => take(stream, 1)))
  for (let second = 0; second < pauseSeconds; second++) {
    const sent = writer.client.message({
      to: reader.address,
      text: 'still here',
      wait: true,
      timeoutMs: 10_000,
    })
    await delay(1000)
    expect(await sent, muxer).toMatchObject({ state: 'stored' })
    for (const { station, memory } of stations)
      expect(memoryOf(station) - memory, `${station.name} on ${muxer}`).toBeLessThan(32 * MiB)
  }

  for (const [index, stream] of streams.entries()) {
    const whole = Buffer.concat([...(beginnings[index] ?? []), await bytesOf(stream)])
    expect(sha256(whole), muxer).toBe(sha256(content))
  }
  for (const { station, log } of stations)
    expect(station.logText().slice(log.length)).not.toContain('lost the link')
}

test('a 64 MiB report is whole after its reader pauses for 30 s, on either muxer', {
  timeout: 240_000,
}, async () => {
  const content = randomBytes(64 * MiB)
  // Both run to their end, so that a failure of one leaves no station of the other behind.
  const outcomes = await Promise.allSettled([pauseOn('yamux', content), pauseOn('mplex', content)])
  expect(outcomes.filter(({ status }) => status === 'rejected')).toEqual([])
})
