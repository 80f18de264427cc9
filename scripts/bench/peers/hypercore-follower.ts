// Told a length, answers with the time at which it had stored that many blocks. It connects when first told.
import { connect } from 'node:net'
import { machineMs } from '../messaging.ts'
import { peerLibrary } from './install.ts'

const [folder, key = '', port] = process.argv.slice(2)
const Hypercore = peerLibrary('hypercore')
const core = new Hypercore(folder, Buffer.from(key, 'hex'))
await core.ready()
core.download({ start: 0, end: -1 })

let stored = 0
let storedMs = 0
let wanted = Number.POSITIVE_INFINITY
function answerIfDone(): void {
  if (stored < wanted) return
  wanted = Number.POSITIVE_INFINITY
  process.send?.(storedMs)
}
core.on('download', () => {
  stored++
  storedMs = machineMs()
  answerIfDone()
})
process.once('message', () => {
  const socket = connect({ host: '127.0.0.1', port: Number(port), noDelay: true })
  socket.pipe(core.replicate(true)).pipe(socket)
})
process.on('message', (length: number) => {
  wanted = length
  answerIfDone()
})
process.on('disconnect', () => process.exit())
process.send?.('ready')
