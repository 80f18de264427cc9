// The same work for crewmesh and for its peers.
import { randomBytes } from 'node:crypto'
import { elapsedMs, overlapped, percentile } from './measure.ts'

// Random, because a store would compress a repeated letter to nothing.
const texts = Array.from({ length: 4096 }, () => randomBytes(192).toString('base64'))
export const textOf = (index: number): string => texts[index % texts.length] ?? ''

export const inFlight = 64

/** A writer on one host and a follower on another. */
export interface Route {
  /** Resolves once the writer's host has acknowledged the message. */
  send(text: string): Promise<unknown>
  /** Resolves once the follower has that many more, with when it had the last if that was before now. */
  receive(count: number): Promise<number | undefined>
}

/** A clock that all processes on the machine share. */
export const machineMs = (): number => Number(process.hrtime.bigint()) / 1e6

export const receiving =
  (messages: AsyncIterator<unknown>): Route['receive'] =>
  async (count) => {
    for (let seen = 0; seen < count; seen++)
      if ((await messages.next()).done) throw new Error('the follower ended early')
    return undefined
  }

export const sendMany = (send: Route['send'], count: number, atOnce = inFlight): Promise<void> =>
  overlapped(count, atOnce, (index) => send(textOf(index)))

export async function messagesPerSecond({ send, receive }: Route, count: number): Promise<number> {
  const round = (size: number) => Promise.all([sendMany(send, size), receive(size)])
  await round(count / 5)
  return count / ((await elapsedMs(() => round(count))) / 1000)
}

export interface Latency {
  p50: number
  p99: number
}

export async function latencyWhile(route: Route, goesOn: (sent: number) => boolean): Promise<Latency> {
  const samples = []
  while (goesOn(samples.length)) {
    const started = machineMs()
    const sent = route.send(textOf(samples.length))
    samples.push(((await route.receive(1)) ?? machineMs()) - started)
    await sent
  }
  return { p50: percentile(samples, 0.5), p99: percentile(samples, 0.99) }
}

export async function warmLatency(route: Route): Promise<Latency> {
  await latencyWhile(route, (sent) => sent < 1000)
  return latencyWhile(route, (sent) => sent < 2000)
}
