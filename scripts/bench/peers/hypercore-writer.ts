// Appends to a core, serves it over Noise on loopback to a follower in another process, and reports one figure.
import { fork } from 'node:child_process'
import { once } from 'node:events'
import { type AddressInfo, createServer } from 'node:net'
import { join } from 'node:path'
import { machineMs, messagesPerSecond, type Route, sendMany, warmLatency } from '../messaging.ts'
import { peerLibrary } from './install.ts'
import { nextMessage } from './scratch.ts'

const [folder = '', work = '', size] = process.argv.slice(2)
const count = Number(size)
const Hypercore = peerLibrary('hypercore')
const core = new Hypercore(join(folder, 'writer'))
await core.ready()

let linkedMs = 0
const server = createServer({ noDelay: true }, (socket) => {
  linkedMs = machineMs()
  socket
    .on('error', () => {})
    .pipe(core.replicate(false))
    .pipe(socket)
})
await once(server.listen(0, '127.0.0.1'), 'listening')
const { port } = server.address() as AddressInfo
const follower = fork(new URL('hypercore-follower.ts', import.meta.url), [
  join(folder, 'follower'),
  core.key.toString('hex'),
  String(port),
])
await nextMessage(follower)

let expected = 0
const receive: Route['receive'] = (more) => {
  expected += more
  follower.send(expected)
  return nextMessage(follower)
}
const append: Route['send'] = (text) => core.append(Buffer.from(text))

let batch: Buffer[] = []
let appended = Promise.resolve()
/** What arrives during one append shares the next, as in a station's log. */
const appendInBatches: Route['send'] = (text) => {
  if (batch.push(Buffer.from(text)) === 1) {
    appended = appended.then(() => {
      const blocks = batch
      batch = []
      return core.append(blocks)
    })
  }
  return appended
}

const works: Record<string, () => Promise<unknown>> = {
  throughput: () => messagesPerSecond({ send: append, receive }, count),
  batchedThroughput: () => messagesPerSecond({ send: appendInBatches, receive }, count),
  latency: () => warmLatency({ send: append, receive }),
  async catchUp() {
    await sendMany(appendInBatches, count, 1000)
    return count / ((Number(await receive(count)) - linkedMs) / 1000)
  },
}
const figure = await works[work]?.()
follower.kill()
await once(follower, 'exit')
process.send?.(figure)
