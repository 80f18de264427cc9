import { existsSync, mkdirSync } from 'node:fs'
import { rm } from 'node:fs/promises'
import { join } from 'node:path'
import { CrewError, messageOf } from '../../base/errors.ts'
import { limits } from '../../base/limits.ts'
import { nextEvent } from '../../base/waiting.ts'
import { trusts } from '../../crew/assignments/access.ts'
import type { Assignment } from '../../crew/assignments/assignment.ts'
import { download } from '../../mesh/blob-protocol.ts'
import { readFrom } from '../../mesh/blob-store.ts'
import { LiveFile, type Tail } from '../../mesh/live-file.ts'
import type { Core } from '../kernel/core.ts'

/** One agent's raw output, as a person would read it. */
export class Screen {
  readonly file: LiveFile
  #isMidLine = false

  constructor(file: LiveFile) {
    this.file = file
  }

  write(content: string | Uint8Array): void {
    const chunk = Buffer.from(content)
    if (chunk.length === 0 || this.file.bytes + chunk.length > limits.screenBytes) return
    this.#isMidLine = chunk.at(-1) !== 0x0a
    try {
      this.file.write(chunk)
    } catch {
      // An assignment must not fail because its screen could not be written.
    }
  }

  line(text: string): void {
    this.write(`${this.#isMidLine ? '\n' : ''}${text}\n`)
  }
}

/**
 * Stores agents' screens on their host. A screen is never replicated, since it holds whatever the agent
 * happened to read.
 */
export class Screens {
  readonly #folder: string
  readonly #open = new Map<string, Screen>()

  constructor(folder: string) {
    this.#folder = folder
    mkdirSync(folder, { recursive: true })
  }

  open(assignment: string): Screen {
    const screen = this.#open.get(assignment) ?? new Screen(new LiveFile(join(this.#folder, assignment)))
    this.#open.set(assignment, screen)
    return screen
  }

  close(assignment: string): void {
    this.#open.get(assignment)?.file.end()
    this.#open.delete(assignment)
  }

  has(assignment: string): boolean {
    return existsSync(join(this.#folder, assignment))
  }

  remove(assignment: string): Promise<void> {
    return rm(join(this.#folder, assignment), { force: true })
  }

  read({ id }: Assignment, tail: Tail): AsyncIterable<Buffer> | undefined {
    const path = join(this.#folder, id)
    return this.#open.get(id)?.file.tail(tail) ?? (existsSync(path) ? readFrom(path, tail.offset) : undefined)
  }
}

/**
 * Streams an agent's screen from its host. With `follow`, it continues through restarts and lost links until
 * the assignment has ended.
 */
export async function* readScreen(
  core: Core & WithScreens,
  assignment: Assignment,
  { follow, signal }: { follow: boolean; signal: AbortSignal },
): AsyncGenerator<Uint8Array> {
  const { crew, mesh } = core
  const host = crew.roster.nameOf(assignment.host)
  if (!trusts(crew, assignment, crew.self))
    throw new CrewError(
      'not-allowed',
      `${assignment.persona}@${host} shows its screen only to stations that may summon it.`,
    )

  for (let offset = 0; ; ) {
    const isLastLook = !follow || crew.assignments.get(assignment.id)?.end !== undefined
    try {
      for await (const chunk of await sourceOf(core, assignment, { offset, soFar: isLastLook, signal })) {
        offset += chunk.length
        yield chunk
      }
    } catch (error) {
      signal.throwIfAborted()
      if (isLastLook)
        throw new CrewError('unavailable', `The screen is kept on ${host}: ${messageOf(error)}.`)
    }
    if (isLastLook) return
    if (crew.assignments.get(assignment.id)?.end) continue
    await nextEvent(
      [
        [crew, 'records'],
        [mesh, 'presence'],
      ],
      { signal, timeoutMs: limits.screenRetryMs },
    )
  }
}

async function sourceOf(
  { crew, mesh, screens }: Core & WithScreens,
  assignment: Assignment,
  { signal, ...range }: Tail,
) {
  if (assignment.host === crew.self) return screens.read(assignment, { ...range, signal }) ?? []
  const link = await mesh.reach(assignment.host)
  if (!link) throw new Error('that station is offline')
  return download(link, { ...range, source: { $case: 'screen', value: assignment.id } }, signal)
}

export interface WithScreens {
  screens: Screens
}
