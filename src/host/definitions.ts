import { mkdir, readdir, readFile, rm } from 'node:fs/promises'
import { join } from 'node:path'
import writeFileAtomic from 'write-file-atomic'
import type { AgentRuntime, Permissions, Server } from './agent/types.ts'

export type Runtime = { kind: 'command'; command: string; family: string } | AgentRuntime

/** A persona as its host's operator defined it. Commands, variables and paths never leave this station. */
export interface Definition {
  name: string
  role: string
  runtime: Runtime
  owns: { name: string; globs: string[] }[]
  prompt: string
  /** Ids of the other stations that may summon the persona. */
  allowed: string[]
  /** Whether a summons from any other station asks the operator, or is refused. */
  asks: boolean
  /** Ids of the crew's stations when the persona was defined. */
  firstMembers: string[]
  /** Undefined for the role's default. */
  permissions?: Permissions | undefined
  /** What an agent may run and use without asking. */
  commands: string[]
  servers: Server[]
  /** Ids of the other stations whose operators may answer its requests. */
  approvers: string[]
  maxTokens: number
  /** How long an agent may be silent. */
  patienceMs: number
  slots: number
  setup: string
  /** A command line, such as a sandbox's, through which the set-up and the command or agent are run. */
  wrapper?: string | undefined
  /** NAME or NAME=VALUE. */
  env: string[]
  copies: { from: string; to: string }[]
  timeoutMs: number
  project?: { id: string; name: string } | undefined
}

/** Persona definitions, one file each. They are kept outside the log, so that they survive damage to it. */
export class Definitions {
  readonly #folder: string
  readonly #byName = new Map<string, Definition>()

  private constructor(folder: string) {
    this.#folder = folder
  }

  static async open(folder: string): Promise<Definitions> {
    const definitions = new Definitions(folder)
    await mkdir(folder, { recursive: true })
    for (const file of await readdir(folder)) {
      if (!file.endsWith('.json')) continue
      const definition: Definition = JSON.parse(await readFile(join(folder, file), 'utf8'))
      definitions.#byName.set(definition.name, definition)
    }
    return definitions
  }

  get all(): Definition[] {
    return [...this.#byName.values()]
  }

  get(name: string): Definition | undefined {
    return this.#byName.get(name)
  }

  async save(definition: Definition): Promise<void> {
    await writeFileAtomic(this.#file(definition.name), `${JSON.stringify(definition, null, 2)}\n`, {
      mode: 0o600,
    })
    this.#byName.set(definition.name, definition)
  }

  async remove(name: string): Promise<void> {
    await rm(this.#file(name))
    this.#byName.delete(name)
  }

  #file(name: string): string {
    return join(this.#folder, `${name}.json`)
  }
}
