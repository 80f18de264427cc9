// A program that ignores SIGTERM, with descendants that ignore it too and each try another way of slipping
// off. Prints the pids of them all as one line once they are in place.
import { spawn } from 'node:child_process'
import { once } from 'node:events'

const sleeper = 'echo $$; exec sleep 300'
const orphan = 'sleep 300 & echo $!'
const unmarked = { PATH: process.env.PATH }

async function descendant(script, options) {
  const shell = spawn('/bin/sh', ['-c', `trap '' TERM; ${script}`], options)
  return Number(await once(shell.stdout, 'data'))
}

process.on('SIGTERM', () => {})
const pids = await Promise.all([
  descendant(`${orphan}; wait`),
  // Each of these can be traced in one way only: by its parent, by its session, by its mark.
  descendant(sleeper, { detached: true, env: unmarked }),
  descendant(orphan, { env: unmarked }),
  descendant(orphan, { detached: true }),
])
console.log(JSON.stringify([process.pid, ...pids]))
