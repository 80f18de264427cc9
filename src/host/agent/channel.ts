import { Readable, Writable } from 'node:stream'
import { finished } from 'node:stream/promises'
import { type ClientApp, type ClientContext, ndJsonStream } from '@agentclientprotocol/sdk/unstable'
import { CrewError } from '../../base/errors.ts'
import { limits } from '../../base/limits.ts'
import type { Supervised } from '../process/index.ts'
import type { Preset } from './presets/preset.ts'
import { troubleAtExit, troubleFrom } from './troubles.ts'

/** The ACP connection on an agent's stdio. `explain` turns any failure of it into a coded CrewError. */
export class AgentChannel {
  readonly peer: ClientContext
  isStarting = true
  readonly #process: Supervised
  readonly #preset: Preset | undefined
  readonly #closed: AbortSignal
  #stderr = ''

  constructor(process: Supervised, app: ClientApp, preset: Preset | undefined) {
    const input = Readable.toWeb(process.stdout) as ReadableStream<Uint8Array>
    const connection = app.connect(ndJsonStream(Writable.toWeb(process.stdin), input))
    process.stderr.setEncoding('utf8').on('data', (text) => {
      this.#stderr = (this.#stderr + text).slice(-limits.agentStderrBytes)
    })
    this.peer = connection.agent
    this.#process = process
    this.#preset = preset
    this.#closed = connection.signal
  }

  async explain(error: unknown): Promise<CrewError> {
    if (error instanceof CrewError) return error
    if (!this.#closed.aborted) return troubleFrom(error, this.#preset)
    await Promise.allSettled([this.stop(), finished(this.#process.stderr)])
    return troubleAtExit(await this.#process.ended, this.#stderr, {
      preset: this.#preset,
      isStarting: this.isStarting,
    })
  }

  /** Closing stdin does not end every agent, so its processes are ended. */
  stop(): Promise<void> {
    return this.#process.stop()
  }
}
