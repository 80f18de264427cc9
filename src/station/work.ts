import { join } from 'node:path'
import { codeOf, messageOf } from '../base/errors.ts'
import type { Assignment, Change, EndState } from '../crew/assignment.ts'
import { type Actor, kinds } from '../crew/kinds.ts'
import type { Worktree } from '../host/code/index.ts'
import { runCommand, runSetup } from '../host/command.ts'
import type { Definition } from '../host/definitions.ts'
import type { Job, Result } from '../host/job.ts'
import { personaEnvironment } from '../host/process/index.ts'
import { openScratchFolder } from '../host/scratch-folder.ts'
import { actorOf, collectChange, type End, endAssignment } from './endings.ts'
import type { Parts } from './parts.ts'
import { ReportWriter } from './report-writer.ts'

/** Why work was stopped from outside, and the state in which that leaves it. */
export class Stopped extends Error {
  readonly state: EndState

  constructor(state: EndState, reason: string) {
    super(reason)
    this.state = state
  }
}

/** One assignment on its host, from fetching the code to recording the end. */
export class Work {
  readonly actor: Actor
  readonly #parts: Parts
  readonly #assignment: Assignment
  readonly #definition: Definition
  readonly #stop = new AbortController()
  #worktree: Worktree | undefined

  constructor(parts: Parts, assignment: Assignment, definition: Definition) {
    this.actor = actorOf(assignment)
    this.#parts = parts
    this.#assignment = assignment
    this.#definition = definition
  }

  stop(why: Stopped): void {
    this.#stop.abort(why)
  }

  /** What the persona has changed so far. */
  async change(): Promise<Change | undefined> {
    return this.#worktree && collectChange(this.#parts, this.#assignment, this.#worktree)
  }

  async run(): Promise<'over' | 'still-queued' | 'code-unavailable'> {
    const parts = this.#parts
    const { id, persona, fullCode } = this.#assignment
    try {
      await this.#receiveCode()
    } catch (error) {
      if (codeOf(error) === 'unavailable') return 'code-unavailable'
      if (codeOf(error) === 'code-incomplete' && !fullCode) {
        await parts.log.append(kinds.codeWanted.draft({ assignment: id }, '', this.actor))
        return 'still-queued'
      }
      await endAssignment(parts, this.#assignment, { state: 'failed', reason: messageOf(error) })
      return 'over'
    }
    const now = parts.crew.assignments.get(id)
    if (now?.end) return 'over'
    if (this.#stop.signal.aborted || now?.acceptance || parts.definitions.get(persona) !== this.#definition) {
      return 'still-queued'
    }

    // Durable before any process starts, so that no crash can make it run twice.
    const [, report] = await Promise.all([
      parts.log.append(kinds.acceptance.draft({ assignment: id }, '', this.actor)),
      ReportWriter.open(parts, this.actor, { to: [], all: false }, `assignment ${id.slice(0, 8)}`),
    ])
    const end = await this.#perform(report)
    await report.close({ cutShort: this.#stop.signal.aborted })
    await endAssignment(parts, this.#assignment, end, this.#worktree)
    return 'over'
  }

  async #receiveCode(): Promise<void> {
    const { code, pack, summoner } = this.#assignment
    const { code: store, blobs } = this.#parts
    if (!code || !pack || (await store.holds(code.project, code.snapshot))) return
    await store.receive(code.project, code.snapshot, await blobs.fetch(pack, summoner))
  }

  async #perform(report: ReportWriter): Promise<End> {
    const { tokens } = this.#parts
    const { timeoutMs } = this.#definition
    const token = tokens.issue(this.actor)
    const tooLong = new Stopped('failed', `It ran past its time limit of ${timeoutMs / 1000} s.`)
    const deadline = setTimeout(() => this.stop(tooLong), timeoutMs)
    try {
      const { failure, verdict } = await this.#runPersona(report, token)
      return { state: failure ? 'failed' : 'done', reason: failure ?? '', verdict }
    } catch (error) {
      return { state: error instanceof Stopped ? error.state : 'failed', reason: messageOf(error) }
    } finally {
      clearTimeout(deadline)
      tokens.revoke(token)
    }
  }

  async #runPersona(report: ReportWriter, token: string): Promise<Result> {
    const { id, code, persona, summons } = this.#assignment
    const { copies, setup, runtime, role, prompt } = this.#definition
    this.#worktree = code
      ? await this.#parts.code.openWorktree({
          ...code,
          persona,
          assignment: id,
          copies,
          hasSetUp: setup !== '',
        })
      : await openScratchFolder(join(this.#parts.layout.scratch, id), copies)
    const job: Job = {
      cwd: this.#worktree.path,
      env: this.#environment(token),
      report: (chunk) => report.write(chunk),
      signal: this.#stop.signal,
    }
    if (setup) {
      const failure = await runSetup(setup, job).finally(() => this.#worktree?.markSetUp())
      if (failure) return { failure }
    }
    return runCommand(runtime.command, role, [prompt, summons.text].filter(Boolean).join('\n\n'), job)
  }

  #environment(token: string): Record<string, string> {
    const { crew, tokens, layout } = this.#parts
    const { id, code, persona, summons } = this.#assignment
    const extra = {
      CREWMESH_SOCKET: tokens.socket,
      CREWMESH_TOKEN: token,
      CREWMESH_ASSIGNMENT: id,
      CREWMESH_PERSONA: crew.roster.address(persona, crew.self),
      CREWMESH_SUMMONER: crew.roster.authorOf(summons),
      ...(code?.snapshot.base ? { CREWMESH_BASE: code.snapshot.base } : {}),
    }
    return personaEnvironment({ passed: this.#definition.env, extra, binDir: layout.bin })
  }
}
