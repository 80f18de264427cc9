// Two JetStream servers joined by a TLS leaf link: a file stream on the hub, and its mirror on the leaf.
import { execFileSync, type SpawnOptions, spawn } from 'node:child_process'
import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { createInterface } from 'node:readline'
import { setTimeout as delay } from 'node:timers/promises'
import { messagesPerSecond, type Route, receiving, sendMany, warmLatency } from '../messaging.ts'
import { natsServer, peerLibrary } from './install.ts'
import { type Scratch, withScratch } from './scratch.ts'

const longestRunMs = 300_000

/** Resolves with the ports that it chose for clients and for leaves. */
async function startServer({ folder, own }: Scratch, name: string, leafnodes: object, readyLine: RegExp) {
  const jetstream = { store_dir: join(folder, name), domain: name }
  const file = join(folder, `${name}.conf`)
  writeFileSync(
    file,
    JSON.stringify({ server_name: name, listen: '127.0.0.1:-1', jetstream, leafnodes }, null, 1),
  )
  const options = { stdio: ['ignore', 'ignore', 'pipe'], timeout: longestRunMs } satisfies SpawnOptions
  const server = own(spawn(natsServer(), ['--config', file], options))
  let said = ''
  const portFor = (kind: string) => new RegExp(`${kind} connections on [\\d.]+:(\\d+)`).exec(said)?.[1]
  for await (const line of createInterface(server.stderr)) {
    said += `${line}\n`
    if (readyLine.test(said) && portFor('client'))
      return { client: portFor('client'), leaf: portFor('leafnode') }
  }
  throw new Error(`nats-server ended:\n${said}`)
}

function selfSigned(folder: string) {
  const tls = { cert_file: join(folder, 'cert.pem'), key_file: join(folder, 'key.pem') }
  const request = 'req -x509 -nodes -newkey ec -pkeyopt ec_paramgen_curve:P-256 -subj /CN=hub'.split(' ')
  const rest = ['-addext', 'subjectAltName=IP:127.0.0.1', '-out', tls.cert_file, '-keyout', tls.key_file]
  execFileSync('openssl', [...request, ...rest], { stdio: 'pipe' })
  return tls
}

async function startPair(scratch: Scratch) {
  const { connect } = peerLibrary('nats')
  const tls = selfSigned(scratch.folder)
  const hub = await startServer(scratch, 'hub', { listen: '127.0.0.1:-1', tls }, /Server is ready/)
  const remotes = [{ url: `tls://127.0.0.1:${hub.leaf}`, tls: { ca_file: tls.cert_file } }]
  const leaf = await startServer(
    scratch,
    'leaf',
    { remotes },
    /Adding JetStream Domain Mapping|JetStream using domains/,
  )
  const [writer, reader] = await Promise.all(
    [hub, leaf].map(({ client }) => connect({ servers: `127.0.0.1:${client}`, reconnect: false })),
  )
  await (await writer.jetstreamManager()).streams.add({ name: 'mail', subjects: ['mail'], storage: 'file' })
  const { streams } = await reader.jetstreamManager()
  const publisher = writer.jetstream()
  const mirror = { name: 'mail', external: { api: '$JS.hub.API' } }
  return {
    send: (text: string) => publisher.publish('mail', Buffer.from(text)),
    startMirror: () => streams.add({ name: 'copy', storage: 'file', mirror }),
    mirrored: async (): Promise<number> => (await streams.info('copy')).state.messages,
    // An ordered consumer sends no acknowledgements, which makes it the fastest kind.
    follow: async () => (await reader.jetstream().consumers.get('copy')).consume({ max_messages: 4096 }),
    close: () => Promise.all([writer.close(), reader.close()]),
  }
}

const withPair = <T>(use: (pair: Awaited<ReturnType<typeof startPair>>) => Promise<T>) =>
  withScratch(async (scratch) => {
    const pair = await startPair(scratch)
    return use(pair).finally(pair.close)
  })

const withRoute = <T>(use: (route: Route) => Promise<T>) =>
  withPair(async ({ send, startMirror, follow }) => {
    await startMirror()
    const messages = await follow()
    const route = { send, receive: receiving(messages[Symbol.asyncIterator]()) }
    await Promise.all([send('the mirror is running'), route.receive(1)])
    try {
      return await use(route)
    } finally {
      messages.stop()
      // It stops only once its reader has come to the end.
      await route.receive(1).catch(() => {})
    }
  })

export const throughput = (count: number) => withRoute((route) => messagesPerSecond(route, count))
export const latency = () => withRoute(warmLatency)

export const catchUp = (count: number) =>
  withPair(async ({ send, startMirror, mirrored }) => {
    await sendMany(send, count)
    await startMirror()
    // A new mirror waits a moment before it asks, which is no more counted than a station's start is.
    let started = performance.now()
    for (let held = 0; held < count; held = await mirrored()) {
      if (held === 0) started = performance.now()
      await delay(2)
    }
    return count / ((performance.now() - started) / 1000)
  })
