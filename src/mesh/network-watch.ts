import { limits } from '../base/limits.ts'
import { boundAddresses } from './address.ts'

/** Calls back when this machine has slept or its addresses change. Returns a function that stops watching. */
export function watchNetwork(onChange: () => void): () => void {
  const look = () => boundAddresses({ host: '::', port: 0 }).join()
  let last = { addresses: look(), atMs: Date.now() }
  const timer = setInterval(() => {
    const now = { addresses: look(), atMs: Date.now() }
    const hasSlept = now.atMs - last.atMs > limits.heartbeatMs * limits.missedHeartbeats
    if (hasSlept || now.addresses !== last.addresses) onChange()
    last = now
  }, limits.networkCheckMs).unref()
  return () => clearInterval(timer)
}
