import { setFlagsFromString } from 'node:v8'
import { runInNewContext } from 'node:vm'
import { limits } from '../base/limits.ts'

let collect: ((options: { type: 'minor' }) => void) | undefined
let bytesSinceScavenge = 0

/**
 * Counts transferred bytes, and forces a minor garbage collection after every `limits.scavengeBytes`. A
 * transfer leaves several dead buffers for each chunk and few other objects. V8 would respond by marking the
 * whole heap every few megabytes, which costs a quarter of the transfer's time. The buffers are all young, so
 * a scavenge frees them.
 */
export function countTowardsScavenge(bytes: number): void {
  bytesSinceScavenge += bytes
  if (bytesSinceScavenge < limits.scavengeBytes) return
  bytesSinceScavenge = 0
  if (!collect) setFlagsFromString('--expose-gc')
  collect ??= runInNewContext('gc')
  collect?.({ type: 'minor' })
}
