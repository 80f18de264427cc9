import { fork } from 'node:child_process'
import { join } from 'node:path'
import { nodeAtLeast } from '../../newer-node.ts'
import type { Latency } from '../messaging.ts'
import { nextMessage, withScratch } from './scratch.ts'

/** Hypercore crashes on Node 20, so the measuring is done in its writer's process. */
const measure = <T>(work: string, count = 0) =>
  withScratch(({ folder, own }) => {
    const options = { execPath: nodeAtLeast(24, 'Hypercore'), execArgv: [] }
    const args = [join(folder, 'cores'), work, String(count)]
    return nextMessage<T>(own(fork(new URL('hypercore-writer.ts', import.meta.url), args, options)))
  })

export const throughput = (count: number) => measure<number>('throughput', count)
export const batchedThroughput = (count: number) => measure<number>('batchedThroughput', count)
export const latency = () => measure<Latency>('latency')
export const catchUp = (count: number) => measure<number>('catchUp', count)
