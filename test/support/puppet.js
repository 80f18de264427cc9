// An agent's process. The test that started it is on the other end of the socket, and does the talking.
import { connect } from 'node:net'

const socket = connect(process.argv[2])
socket.write(`${JSON.stringify({ pid: process.pid, env: process.env })}\n`)
process.stdin.pipe(socket).pipe(process.stdout)
socket.on('close', () => {
  console.error('lost my mind')
  process.exit(9)
})
