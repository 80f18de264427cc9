import { once } from 'node:events'
import { readdirSync, readFileSync } from 'node:fs'
import { connect, createServer, type Socket } from 'node:net'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { onTestFinished, vi } from 'vitest'
import { converged, startCrew, TestStation } from './stations.ts'

/** Restarts a station with preload.cjs and these variables for it. */
export async function restartWith(station: TestStation, env: Record<string, string>): Promise<void> {
  await station.stop()
  const NODE_OPTIONS = `--require "${fileURLToPath(new URL('preload.cjs', import.meta.url))}"`
  for (const [name, value] of Object.entries({ ...env, NODE_OPTIONS })) vi.stubEnv(name, value)
  await station.start().finally(() => vi.unstubAllEnvs())
}

/** A loopback address that passes connections on to `target`, or hangs up on them if there is none. */
export async function doorway(target?: string) {
  const sockets = new Set<Socket>()
  const door = {
    address: '',
    bytes: 0,
    cuts: 0,
    cutAfter: Number.POSITIVE_INFINITY,
    freezes: (): boolean => false,
    cut() {
      for (const socket of sockets) socket.destroy()
    },
  }
  const server = createServer((near) => {
    if (!target) return near.destroy()
    const far = connect(Number(target.split(':')[1]), '127.0.0.1')
    for (const [socket, other] of [
      [near, far],
      [far, near],
    ]) {
      sockets.add(socket)
      socket
        .setNoDelay()
        .on('error', () => {})
        .on('close', () => sockets.delete(socket) && other.destroy())
        .pipe(other)
    }
    let passed = 0
    far.on('data', function count({ length }) {
      door.bytes += length
      passed += length
      if (passed < door.cutAfter) return
      door.cuts++
      far.off('data', count).unpipe(near)
      if (!door.freezes()) near.end()
    })
  }).listen(0, '127.0.0.1')
  await once(server, 'listening')
  onTestFinished(() => {
    server.close()
    door.cut()
  })
  door.address = `127.0.0.1:${server.address().port}`
  return door
}

/** Has a station tell the crew to dial where nothing answers, as if it were behind a router. */
export async function hide(station: TestStation, listen?: string): Promise<void> {
  await station.stop()
  await station.start({ listen, announce: [(await doorway()).address] })
}

/** Two stations whose only link goes through a doorway. */
export async function throughDoorway() {
  const [box] = await startCrew('box')
  const door = await doorway((await box.client.status()).listen)
  await box.stop()
  await box.start({ announce: [door.address] })
  const laptop = await new TestStation('laptop').accept((await box.client.invite()).invite, {
    announce: [(await doorway()).address],
  })
  await converged(box, laptop)
  return { box, laptop, door }
}

export function filesHolding(folder: string, text: string): string[] {
  const files = readdirSync(folder, { recursive: true, withFileTypes: true }).filter((one) => one.isFile())
  return files
    .map((file) => join(file.parentPath, file.name))
    .filter((path) => readFileSync(path).includes(text))
}

export const seenBy = async ({ client }: TestStation, name: string) =>
  (await client.status()).stations.find((one) => one.name === name)
