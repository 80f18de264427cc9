import { randomUUID } from 'node:crypto'
import { EventEmitter, on, once } from 'node:events'
import { writeFileSync } from 'node:fs'
import { createServer, type Socket } from 'node:net'
import { join } from 'node:path'
import { Readable, Writable } from 'node:stream'
import { fileURLToPath } from 'node:url'
import { agent, ndJsonStream } from '@agentclientprotocol/sdk/unstable'
import { Client } from '@modelcontextprotocol/client'
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio'
import { expect, onTestFinished } from 'vitest'
import { type TestStation, temporaryFolder } from './stations.ts'

const puppet = fileURLToPath(new URL('./puppet.js', import.meta.url))

export const usualOptions = ['allow_always', 'allow_once', 'reject_once', 'reject_always'].map((kind) => ({
  kind,
  name: kind,
  optionId: kind,
}))

export interface Quirks {
  steers?: boolean
  ignoresCancel?: boolean
  /** `blank` agrees to load a session, and knows nothing of it. */
  loads?: 'replay' | 'blank'
  /** Thrown at `session/new`. */
  refusal?: Error | undefined
}

/** One prompt, open until the test ends it. */
export class Turn {
  readonly outcome = Promise.withResolvers()
  readonly steered: string[] = []
  wasCancelled = false

  constructor(
    readonly text: string,
    readonly session,
  ) {}

  get cwd(): string {
    return this.session.cwd
  }

  update(update) {
    return this.session.client.notify('session/update', { sessionId: this.session.id, update })
  }

  say(text: string) {
    return this.update({ sessionUpdate: 'agent_message_chunk', content: { type: 'text', text } })
  }

  write(path: string, content: string) {
    writeFileSync(join(this.cwd, path), content)
  }

  /** The id of the option that was chosen, or "cancelled". */
  async ask(toolCall, options = usualOptions): Promise<string> {
    const request = {
      sessionId: this.session.id,
      toolCall: { toolCallId: randomUUID(), ...toolCall },
      options,
    }
    const { outcome } = await this.session.client.request('session/request_permission', request)
    return outcome.optionId ?? outcome.outcome
  }

  /** Calls one of the crew's tools through its real MCP server. A refusal comes back as "Error: ...". */
  async call(name: string, input = {}): Promise<string> {
    const { content, isError } = await (await this.session.tools()).callTool({ name, arguments: input })
    return `${isError ? 'Error: ' : ''}${content[0].text}`
  }

  async finish(summary = 'Done.', response = {}) {
    const said = await this.call('finish', {
      summary,
      read: 'the code',
      planned: 'the task',
      verified: 'by eye',
    })
    expect(said).toMatch(/^Recorded/)
    this.end(response)
  }

  end(response = {}) {
    this.outcome.resolve({ stopReason: 'end_turn', ...response })
  }

  crash() {
    this.session.socket.destroy()
  }
}

/** An agent whose process and protocols are real, and whose every move the test makes. */
export class ScriptedAgent {
  readonly turns: Turn[] = []
  readonly processes: { pid: number; env: Record<string, string> }[] = []
  readonly loaded: string[] = []
  readonly command: string
  /** If set, it takes every turn by itself. */
  script: ((turn: Turn) => unknown) | undefined
  readonly #events = new EventEmitter()
  readonly #queue = on(this.#events, 'turn')

  constructor(readonly quirks: Quirks = {}) {
    const path = join(temporaryFolder(), 'mind')
    const server = createServer((socket) => void this.#serve(socket)).listen(path)
    onTestFinished(() => void server.close())
    this.command = `exec '${process.execPath}' '${puppet}' '${path}'`
  }

  async next(): Promise<Turn> {
    return (await this.#queue.next()).value[0]
  }

  async #serve(socket: Socket) {
    socket.on('error', () => {})
    this.processes.push(JSON.parse(await firstLine(socket)))
    let session = {}
    let turn: Turn | undefined
    let tools: Promise<Client> | undefined
    socket.on('close', () => tools?.then((client) => client.close()).catch(() => {}))
    const open = ({ params, client }, id: string) => {
      const { cwd, mcpServers } = params
      session = {
        id,
        cwd,
        mcpServers,
        client,
        socket,
        tools: () => (tools ??= connectTo(mcpServers[0], cwd)),
      }
    }
    const { quirks } = this
    agent()
      .onRequest('initialize', () => ({
        protocolVersion: 1,
        agentCapabilities: { loadSession: quirks.loads !== undefined },
        _meta: { steering: { supported: quirks.steers === true } },
      }))
      .onRequest('session/new', (context) => {
        if (quirks.refusal) throw quirks.refusal
        open(context, randomUUID())
        return { sessionId: session.id }
      })
      .onRequest('session/load', async (context) => {
        open(context, context.params.sessionId)
        this.loaded.push(session.id)
        if (quirks.loads === 'replay') await new Turn('', session).say('words from the past')
        return {}
      })
      .onRequest('session/prompt', ({ params }) => {
        const current = new Turn(params.prompt[0].text, session)
        turn = current
        this.turns.push(current)
        if (this.script)
          Promise.resolve(this.script(current)).then(() => current.end(), current.outcome.reject)
        else this.#events.emit('turn', current)
        return current.outcome.promise
      })
      .onRequest(
        '_session/steering',
        (params) => params,
        ({ params }) => {
          turn?.steered.push(params.prompt[0].text)
          return { outcome: 'injected' }
        },
      )
      .onNotification('session/cancel', () => {
        if (turn) turn.wasCancelled = true
        if (!quirks.ignoresCancel) turn?.end({ stopReason: 'cancelled' })
      })
      .connect(ndJsonStream(Writable.toWeb(socket), Readable.toWeb(socket)))
  }
}

async function firstLine(socket: Socket): Promise<string> {
  let read = Buffer.alloc(0)
  while (!read.includes('\n')) {
    await once(socket, 'readable')
    read = Buffer.concat([read, socket.read() ?? Buffer.alloc(0)])
  }
  const end = read.indexOf('\n') + 1
  if (end < read.length) socket.unshift(read.subarray(end))
  return read.subarray(0, end).toString()
}

/** Gives the server only the variables that the station listed for it, as the strictest agents do. */
async function connectTo({ command, args, env }, cwd: string): Promise<Client> {
  const client = new Client({ name: 'scripted', version: '1' })
  const listed = Object.fromEntries(env.map(({ name, value }) => [name, value]))
  await client.connect(new StdioClientTransport({ command, args, cwd, env: listed }))
  return client
}

/** Defines a persona on a host, and waits until these other stations know it. */
export async function addAgent(host: TestStation, { quirks, ...fields }, ...others: TestStation[]) {
  const scripted = new ScriptedAgent(quirks)
  await host.client.personaAdd({ role: 'engineer', ...fields, acp: scripted.command })
  for (const { client } of others)
    await expect
      .poll(async () =>
        (await client.list()).some((one) => one.name === fields.name && one.station === host.name),
      )
      .toBe(true)
  return scripted
}

export function isAlive(pid: number): boolean {
  try {
    return process.kill(pid, 0)
  } catch {
    return false
  }
}
