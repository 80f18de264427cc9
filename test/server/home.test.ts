import { cpSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { expect, test } from 'vitest'
import { type HomeLayout, homeLayout } from '../../src/base/home.ts'
import { limits } from '../../src/base/limits.ts'
import { connect, stop } from '../../src/client/index.ts'
import { loopback, refusal, shared, TestStation, temporaryFolder } from '../support/stations.ts'

let station: TestStation
let layout: HomeLayout

shared(async () => {
  const home = join(temporaryFolder(), 'with spaces and ü')
  mkdirSync(home, { mode: 0o755 })
  station = await new TestStation('solo', home).found()
  layout = homeLayout(home)
})

const readJson = (path: string) => JSON.parse(readFileSync(path, 'utf8'))
const socketOf = (home: string): string => readJson(homeLayout(home).contact).socket
const sharedAmong = (paths: string[]) => paths.filter((path) => statSync(path).mode & 0o077)
const stateOf = (folder: string) =>
  ['', ...readdirSync(folder, { recursive: true })].map((name) => [
    name,
    statSync(join(folder, String(name))).ctimeMs,
  ])

test("the home, its socket and its secrets are the owner's alone", () => {
  const { key, settings, contact, logFile } = layout
  expect(sharedAmong([station.home, socketOf(station.home), key, settings, contact, logFile])).toEqual([])
})

test('a home too deep for a socket gets one in a private folder', async () => {
  const deep = await new TestStation('deep', join(temporaryFolder(), 'deep'.repeat(40))).found()
  expect(await deep.client.status()).toMatchObject({ home: deep.home })
  expect(sharedAmong([socketOf(deep.home), dirname(socketOf(deep.home))])).toEqual([])
})

test("a folder with somebody's own files under a station's names is left alone", async () => {
  const home = temporaryFolder()
  mkdirSync(join(home, 'scratch'))
  const before = stateOf(home)
  expect(await refusal(new TestStation('squatter', home).found())).toMatchObject({ code: 'home-in-use' })
  expect(stateOf(home)).toEqual(before)
})

test("a copy of a running station's home does not reach the original", async () => {
  const home = temporaryFolder()
  cpSync(station.home, home, { recursive: true, filter: (path) => path !== layout.socket })
  expect(await refusal(connect({ home }))).toMatchObject({ code: 'station-stopped' })
  expect(await stop({ home })).toEqual({ wasRunning: false })
  expect(await station.client.status()).toMatchObject({ pid: station.pid })
})

test('settings that are broken or from a newer release are refused, and the home is untouched', async () => {
  await station.stop()
  const settings = readFileSync(layout.settings, 'utf8')
  const refusals = {
    'newer-format': JSON.stringify({ format: 99, listeners: [] }),
    'bad-settings': settings.slice(0, -3),
  }
  for (const [code, text] of Object.entries(refusals)) {
    writeFileSync(layout.settings, text)
    const before = stateOf(station.home)
    expect(await refusal(station.start())).toMatchObject({ code })
    expect(stateOf(station.home)).toEqual(before)
  }
  writeFileSync(layout.settings, settings)
})

test('settings edited by hand are read, and keep what was added', async () => {
  await station.stop()
  const edited = { ...readJson(layout.settings), listen: loopback, note: 'mine' }
  writeFileSync(layout.settings, `\uFEFF${JSON.stringify(edited, null, 2).replaceAll('\n', '\r\n')}\r\n`)
  await station.start()
  expect(readJson(layout.settings)).toEqual({ ...edited, listen: (await station.client.status()).listen })
})

test('lost settings are written anew once the station is told where to listen', async () => {
  await station.start()
  const { crewId } = await station.client.status()
  await station.stop()
  rmSync(layout.settings)
  expect(await refusal(station.start())).toEqual({
    code: 'bad-settings',
    message: expect.stringContaining('--listen'),
  })
  await station.start({ listen: loopback })
  expect(await station.client.status()).toMatchObject({ crewId })
})

test('a full log file is rotated', async () => {
  await station.start()
  writeFileSync(layout.logFile, '\n'.repeat(limits.logFileBytes), { flag: 'a' })
  const full = station.logText()
  await station.stop()
  expect(statSync(`${layout.logFile}.1`).size).toBe(Buffer.byteLength(full))
  expect(station.logText()).toMatch(/^\S+ stopped\n$/)
})
