import { setFlagsFromString } from 'node:v8'
import { runInNewContext } from 'node:vm'
import { limits } from '../base/limits.ts'

let collect: ((options: { type: 'minor' }) => void) | undefined
let bytesSinceScavenge = 0

/**
 * A transfer leaves several dead buffers behind for each chunk, and few other objects. Left to itself, V8 answers that
 * by marking the whole heap every few megabytes, which took a quarter of the time. They are all young, so a scavenge will do.
 */
export function countTowardsScavenge(bytes: number): void {
  bytesSinceScavenge += bytes
  if (bytesSinceScavenge < limits.scavengeBytes) return
  bytesSinceScavenge = 0
  if (!collect) setFlagsFromString('--expose-gc')
  collect ??= runInNewContext('gc')
  collect?.({ type: 'minor' })
}
