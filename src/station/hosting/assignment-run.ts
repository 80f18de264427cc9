import { codeOf, messageOf } from '../../base/errors.ts'
import { limits } from '../../base/limits.ts'
import type { Assignment, Change } from '../../crew/assignments/assignment.ts'
import { briefingIn, plainBriefing } from '../../crew/assignments/briefing.ts'
import { type Actor, kinds } from '../../crew/kernel/kinds.ts'
import { isJudge } from '../../crew/kernel/names.ts'
import { paragraphs, short } from '../../crew/kernel/quoting.ts'
import type { Worktree } from '../../host/code/index.ts'
import { runCommand, runSetup } from '../../host/command.ts'
import type { Definition } from '../../host/definitions.ts'
import type { Job } from '../../host/job.ts'
import type { SavedSession } from '../kernel/local-store.ts'
import { outOfTime, Stopped } from '../kernel/stopped.ts'
import { write } from '../kernel/write.ts'
import { isInPlace } from '../projects/in-place.ts'
import { ReportWriter } from '../reports/writer.ts'
import { renderCallingThread } from '../threads/for-model.ts'
import { AgentRun } from './agent-run.ts'
import type { HostingDeps } from './dependencies.ts'
import { actorOf, collectChange, type Ending, endAssignment } from './endings.ts'
import { Transcript } from './transcript.ts'
import { environmentOf, openWorkplace } from './workplace.ts'

/** One assignment on its host, from fetching the code to recording the end. */
export class AssignmentRun {
  readonly actor: Actor
  /** Set once set-up is over, if the persona is an agent. */
  agent: AgentRun | undefined
  readonly #core: HostingDeps
  readonly #assignment: Assignment
  readonly #definition: Definition
  readonly #stop = new AbortController()
  #worktree: Worktree | undefined

  constructor(core: HostingDeps, assignment: Assignment, definition: Definition) {
    this.actor = actorOf(assignment)
    this.#core = core
    this.#assignment = assignment
    this.#definition = definition
  }

  stop(why: Stopped): void {
    this.#stop.abort(why)
  }

  /** What the persona has changed so far. */
  async change(): Promise<Change | undefined> {
    return this.#worktree && collectChange(this.#core, this.#assignment, this.#worktree)
  }

  /** Ends the assignment as failed after `run` has thrown. The summoner still gets the persona's changes. */
  async endAsBroken(error: unknown): Promise<void> {
    const reason = `Its host could not see it through: ${messageOf(error)}`
    const worktree = this.#worktree ?? (await this.#core.code.recoverWorktree(this.#assignment.id))
    await endAssignment(this.#core, this.#assignment, { state: 'failed', reason }, worktree)
  }

  /** Rejects as `unavailable` if no station within reach has the code. */
  async run(): Promise<'over' | 'still-queued'> {
    const core = this.#core
    const { id, persona, fullCode, acceptance } = this.#assignment
    if (acceptance) return this.#runAgent().then(() => 'over')
    try {
      await this.#receiveCode()
    } catch (error) {
      if (codeOf(error) === 'unavailable') throw error
      if (codeOf(error) === 'code-incomplete' && !fullCode) {
        await write(core.log, this.actor, kinds.codeWanted, { assignment: id })
        return 'still-queued'
      }
      await endAssignment(core, this.#assignment, { state: 'failed', reason: messageOf(error) })
      return 'over'
    }
    const now = core.crew.assignments.get(id)
    if (now?.end) return 'over'
    if (this.#stop.signal.aborted || now?.acceptance || core.definitions.get(persona) !== this.#definition) {
      return 'still-queued'
    }

    const { runtime, role } = this.#definition
    const { family } = runtime
    const model = runtime.kind === 'agent' ? runtime.model : ''
    // The acceptance is on disk before any process starts, so that no crash makes the assignment run twice.
    const accepted = write(core.log, this.actor, kinds.acceptance, {
      assignment: id,
      runtime: runtime.kind,
      family,
      model,
      role,
    })
    await (runtime.kind === 'agent'
      ? accepted.then(() => this.#runAgent())
      : this.#runCommand(runtime.command, accepted))
    return 'over'
  }

  async #receiveCode(): Promise<void> {
    const { code, pack, summoner } = this.#assignment
    const { code: store, blobs } = this.#core
    if (!code || !pack || (await store.holds(code.project, code.snapshot))) return
    await store.receive(code.project, code.snapshot, await blobs.fetch(pack, summoner))
  }

  async #runCommand(command: string, accepted: Promise<unknown>): Promise<void> {
    const { id, summons } = this.#assignment
    const { role, prompt } = this.#definition
    const [report] = await Promise.all([
      ReportWriter.open(this.#core, this.actor, `assignment ${short(id)}`),
      accepted,
    ])
    const end = await this.#perform(report, async (job) => {
      const input = paragraphs(
        prompt,
        plainBriefing(briefingIn(summons)),
        await renderCallingThread(this.#core, this.#assignment),
      )
      const { failure, verdict } = await runCommand(command, isJudge(role), input, job)
      return { state: failure ? 'failed' : 'done', reason: failure ?? '', verdict }
    })
    await report.close({ cutShort: this.#stop.signal.aborted })
    await endAssignment(this.#core, this.#assignment, end, this.#worktree)
  }

  async #runAgent(): Promise<void> {
    const core = this.#core
    const assignment = this.#assignment
    const transcript = new Transcript(core, assignment)
    core.screens.open(assignment.id)
    const end = await this.#perform(transcript, async (job, deadline) => {
      // After set-up only the time in turns counts towards the timeout, and `AgentRun` enforces that.
      clearTimeout(deadline)
      this.agent = new AgentRun(core, {
        assignment,
        job,
        definition: this.#definition,
        saved: core.localStore.get('session', assignment.id) ?? (await this.#createSavedSession()),
        isInPlace: isInPlace(assignment),
        recentOutput: () => transcript.last(limits.recentOutputLength),
      })
      return this.agent.run()
    })
    core.screens.close(assignment.id)
    core.mailboxes.forget(this.actor)
    const saved = core.localStore.get('session', assignment.id)
    if (this.#stop.signal.reason?.state === 'suspended' && saved && !saved.outcome) return
    await transcript.keepPartial()
    await endAssignment(core, assignment, end, this.#worktree)
  }

  async #createSavedSession(): Promise<SavedSession> {
    const { crew, localStore } = this.#core
    const { id, chain, continues, persona, summoner } = this.#assignment
    const earlier = continues ? crew.assignments.get(continues) : undefined
    const isOwnPast = earlier?.end && earlier.persona === persona && earlier.summoner === summoner
    const session = isOwnPast ? localStore.get('session', continues)?.session : undefined
    const saved = { session, chain, turns: 0, isDue: true, activeMs: 0, resets: 0, offered: [] }
    await localStore.put('session', id, saved)
    return saved
  }

  /**
   * Prepares the folder and the token, runs set-up and then `runtime`. An error from any of that is returned
   * as the assignment's ending.
   */
  async #perform(
    output: { write(chunk: Uint8Array): void },
    runtime: (job: Job, deadline: NodeJS.Timeout) => Promise<Ending>,
  ): Promise<Ending> {
    const core = this.#core
    const assignment = this.#assignment
    const { setup, timeoutMs } = this.#definition
    const token = core.tokens.issue(this.actor)
    const deadline = setTimeout(() => this.stop(outOfTime(timeoutMs)), timeoutMs)
    try {
      const worktree = await openWorkplace(core, assignment, this.#definition)
      this.#worktree = worktree
      const job: Job = {
        cwd: worktree.path,
        wrapper: this.#definition.wrapper,
        env: environmentOf(core, assignment, this.#definition, token),
        report: (chunk) => output.write(chunk),
        signal: this.#stop.signal,
      }
      const needsSetUp = setup && !assignment.acceptance && !isInPlace(assignment)
      const failure = needsSetUp && (await runSetup(setup, job).finally(() => worktree.markSetUp()))
      return failure ? { state: 'failed', reason: failure } : await runtime(job, deadline)
    } catch (thrown) {
      const error = this.#stop.signal.reason ?? thrown
      const state = error instanceof Stopped && error.state !== 'suspended' ? error.state : 'failed'
      return { state, reason: messageOf(error) }
    } finally {
      clearTimeout(deadline)
      core.tokens.revoke(token)
    }
  }
}
