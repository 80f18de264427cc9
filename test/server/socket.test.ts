import { readFileSync } from 'node:fs'
import { createConnection } from 'node:net'
import { createInterface } from 'node:readline'
import { expect, onTestFinished, test, vi } from 'vitest'
import { type Contact, homeLayout } from '../../src/base/home.ts'
import { limits } from '../../src/base/limits.ts'
import { connect, start } from '../../src/client/index.ts'
import { bytesOf, refusal, shared, TestStation, take } from '../support/stations.ts'

let station: TestStation
let contact: Contact

shared(async () => {
  station = await new TestStation('solo').found()
  contact = JSON.parse(readFileSync(homeLayout(station.home).contact, 'utf8'))
})

function converse() {
  const socket = createConnection(contact.socket)
  onTestFinished(() => void socket.destroy())
  const lines = createInterface(socket)[Symbol.asyncIterator]()
  const say = async (line: string) => {
    socket.write(line)
    return JSON.parse(String(await take(lines, 1)))
  }
  const call = (method: string, params?: unknown) =>
    say(`${JSON.stringify({ jsonrpc: '2.0', id: 7, method, params })}\n`)
  return { socket, say, call }
}

const failure = (id: number | null, code: string) => ({ id, error: { data: { code } } })

test('nothing is done without a good token', async () => {
  const { call } = converse()
  expect(await call('status')).toMatchObject(failure(7, 'bad-token'))
  for (const token of ['', `${contact.token}x`]) {
    expect(await call('rpc.hello', { token })).toMatchObject(failure(7, 'bad-token'))
    expect(await call('stop')).toMatchObject(failure(7, 'bad-token'))
  }
})

test("a persona's dead token never falls back to the operator's", async () => {
  onTestFinished(() => void vi.unstubAllEnvs())
  vi.stubEnv('CREWMESH_TOKEN', 'expired')
  vi.stubEnv('CREWMESH_SOCKET', contact.socket)
  expect(await refusal(connect({ home: station.home }))).toMatchObject({ code: 'bad-token' })
  expect(await refusal(start({ home: station.home }))).toMatchObject({ code: 'forbidden' })
})

test('a bad line gets an error, and the conversation goes on', async () => {
  const { say, call } = converse()
  await call('rpc.hello', { token: contact.token })
  for (const line of ['{"method":', 'null', '[]', '{"id":1}', '\0'])
    expect(await say(`${line}\n`)).toMatchObject(failure(null, 'bad-request'))
  for (const method of ['nonsense', 'constructor', '__proto__'])
    expect(await call(method)).toMatchObject(failure(7, 'unknown-operation'))
  for (const params of [null, [], { to: 5 }, { to: 'all', text: 'hello', from: 'someone' }])
    expect(await call('message', params)).toMatchObject(failure(7, 'usage'))
  expect(await call('rpc.next', { stream: 99 })).toMatchObject({ result: { done: true } })
  const afterUnanswered = await say(
    '\r\n{"method":"status"}\n{"method":"nonsense"}\n{"id":"last","method":"status"}\r\n',
  )
  expect(afterUnanswered).toMatchObject({ id: 'last', result: { station: 'solo' } })
})

test('a line without end costs only its own connection', async () => {
  const { socket, say } = converse()
  expect(await say('x'.repeat(limits.requestBytes + 1))).toMatchObject(failure(null, 'too-large'))
  await expect.poll(() => socket.destroyed).toBe(true)
  expect(await station.client.status()).toMatchObject({ pid: station.pid })
})

test('content is raw bytes, however it is split', async () => {
  const { socket, say, call } = converse()
  await call('rpc.hello', { token: contact.token })
  const { id } = (await call('reportOpen', { to: station.address })).result
  const write = `${JSON.stringify({ id: 8, method: 'reportWrite', params: { id } })}\n`
  for (const piece of ['#', '6\n#1', '\né']) await new Promise((resolve) => socket.write(piece, resolve))
  expect(await say(`\n${write}`)).toMatchObject({ id: 8, result: null })
  expect(await say(`#0\n${write}`)).toMatchObject({ id: 8, result: null })
  expect(await say(write)).toMatchObject(failure(8, 'usage'))
  await call('reportClose', { id })
  expect(String(await bytesOf(station.client.reportRead({ id })))).toBe('#1\né\n')
  expect(await say(`#${limits.requestBytes + 1}\n`)).toMatchObject(failure(null, 'too-large'))
})
