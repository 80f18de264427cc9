import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { closeSync, openSync } from 'node:fs'
import { Socket } from 'node:net'

export interface Pipes {
  /** The descriptors to hand to the program, and to close here afterwards. */
  theirs: { input: number; output: number }
  stdin: Socket
  stdout: Socket
}

/** Holds two pipes, as descriptors 4 and 5, and prints its pid. It exits when its own input closes. */
const holderScript = `exec 3<&0
: | { exec 4<&0
  : | { exec 5<&0
    read -r pid _ </proc/self/stat && echo "$pid" && read -r _ <&3
  }
}`

/**
 * Makes real pipes for a child's stdio. Node gives a child sockets, and on Linux a socket cannot be opened as
 * /dev/stdin or /dev/stderr, which scripts often do. Node cannot make a pipe, so a shell makes two and they
 * are opened through /proc. Returns undefined on other systems or on failure, and sockets are then used.
 */
export async function openPipes(): Promise<Pipes | undefined> {
  if (process.platform !== 'linux') return undefined
  const holder = spawn('/bin/sh', ['-c', holderScript], { stdio: ['pipe', 'pipe', 'ignore'] })
  const opened: number[] = []
  try {
    await once(holder, 'spawn')
    const pid = Number(await once(holder.stdout, 'readable').then(() => holder.stdout.read()))
    const open = (descriptor: number, flags: 'r' | 'w') => {
      const end = openSync(`/proc/${pid}/fd/${descriptor}`, flags)
      opened.push(end)
      return end
    }
    const theirs = { input: open(5, 'r'), output: open(4, 'w') }
    const ours = { input: open(5, 'w'), output: open(4, 'r') }
    return {
      theirs,
      stdin: new Socket({ fd: ours.input, readable: false }),
      stdout: new Socket({ fd: ours.output, writable: false }),
    }
  } catch {
    for (const end of opened) closeSync(end)
    return undefined
  } finally {
    holder.stdin?.destroy()
  }
}
