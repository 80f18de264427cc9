import type { Assignment } from '../../crew/assignments/assignment.ts'
import { nextHostAction } from '../../crew/assignments/next-step.ts'
import { newcomerQuestion } from '../../crew/assignments/questions.ts'
import { kinds, theOperator } from '../../crew/kernel/kinds.ts'
import { short } from '../../crew/kernel/quoting.ts'
import type { Definition } from '../../host/definitions.ts'
import { Reconciler } from '../kernel/reconciler.ts'
import { released, Stopped } from '../kernel/stopped.ts'
import { write } from '../kernel/write.ts'
import type { WithReplication } from '../members/dependencies.ts'
import { AssignmentRun } from './assignment-run.ts'
import type { HostingDeps } from './dependencies.ts'
import { endAssignment, endInterrupted } from './endings.ts'
import { withdrawRequests } from './permission.ts'
import { Progress } from './progress.ts'

/** Decides when the assignments addressed to this station run. */
export class Scheduler {
  readonly #core: HostingDeps & WithReplication
  readonly #reconciler: Reconciler
  readonly #runs = new Map<string, AssignmentRun>()
  /** Assignments that were running when the station went down, and have not been looked at since. */
  readonly #interrupted: Set<string>
  /**
   * Runs that threw. If the assignment was accepted it is ended as failed, since a retry could run it twice.
   */
  readonly #broken = new Map<string, { run: AssignmentRun; error: unknown }>()

  constructor(core: HostingDeps & WithReplication) {
    this.#core = core
    this.#interrupted = new Set(this.#mine.filter(({ acceptance }) => acceptance).map(({ id }) => id))
    this.#reconciler = new Reconciler(core, 'schedule assignments', () => this.#plan())
    const { crew, log, replicator, blobs, mesh } = core
    const { wake, retryUnavailable } = this.#reconciler
    log.on('rewritten', wake)
    crew.on('records', wake)
    replicator.on('caughtUp', wake)
    mesh.on('twin', wake)
    blobs.on('sources', retryUnavailable)
  }

  runOf(assignment: string): AssignmentRun | undefined {
    return this.#runs.get(assignment)
  }

  /** Called when every member has been dialled once since the station started. */
  noteEveryoneTried(): void {
    this.#core.readiness.hasTriedEveryone = true
    this.reschedule()
  }

  async stop(): Promise<void> {
    for (const run of this.#runs.values()) run.stop(new Stopped('suspended', 'Its host was stopped.'))
    await this.#reconciler.stop()
  }

  reschedule(): void {
    this.#reconciler.wake()
  }

  #plan(): void {
    const { crew } = this.#core
    for (const [id, run] of this.#runs) {
      const isVoid = crew.roster.isOut(crew.self) || !crew.assignments.get(id)
      if (isVoid) run.stop(new Stopped('failed', 'A station was removed from the crew.'))
    }
    for (const id of this.#broken.keys()) if (crew.assignments.get(id)?.end) this.#broken.delete(id)
    for (const assignment of this.#mine) {
      const { id, releaseAsked } = assignment
      const run = this.runOf(id)
      // A running agent handles a gentle release itself, by taking a closing turn.
      if (releaseAsked === 'abrupt' || (releaseAsked && !run?.agent)) run?.stop(released())
      const job = this.#reconciler.isBusy(id) ? undefined : this.#jobFor(assignment)
      if (job)
        this.#reconciler.want({ key: id, description: `${job.verb} assignment ${short(id)}`, run: job.run })
    }
  }

  #jobFor(assignment: Assignment): { verb: string; run(): Promise<unknown> } | undefined {
    const core = this.#core
    const { crew, definitions, mesh, readiness, environment } = core
    const { id, persona, summoner, acceptance } = assignment
    if (this.#interrupted.has(id))
      return {
        verb: 'recover',
        run: () => this.#afterRestart(assignment).then(() => this.#interrupted.delete(id)),
      }
    const broken = acceptance && this.#broken.get(id)
    if (broken) return { verb: 'end', run: () => broken.run.endAsBroken(broken.error) }
    if (mesh.hasTwin || !readiness.allows(assignment)) return undefined

    const definition = definitions.get(persona)
    const action = nextHostAction(assignment, {
      persona: definition && { ...definition, project: definition.project },
      busy: crew.assignments
        .openFor(persona, crew.self)
        .filter((one) => one.acceptance || this.#runs.has(one.id)).length,
      summonerIsOnline: mesh.isOnline(summoner),
      nowMs: environment.now(),
    })
    const resumes = action.take === 'recover' && this.#canResume(assignment)
    if ((action.take === 'start' || resumes) && definition)
      return { verb: 'run', run: () => this.#run(assignment, definition) }
    if (action.take === 'ask') return { verb: 'ask the operator about', run: () => this.#ask(assignment) }
    if (action.take === 'recover') return { verb: 'end', run: () => endInterrupted(core, assignment) }
    if (action.take === 'end') return { verb: 'end', run: () => endAssignment(core, assignment, action) }
    return undefined
  }

  get #mine(): Assignment[] {
    const { crew } = this.#core
    return crew.assignments.open.filter(({ host }) => host === crew.self)
  }

  #canResume({ id, persona }: Assignment): boolean {
    const { localStore, definitions } = this.#core
    return localStore.get('session', id) !== undefined && definitions.get(persona)?.runtime.kind === 'agent'
  }

  /**
   * Handles an assignment that was running when the station went down: it fails, unless its agent can resume.
   */
  async #afterRestart(assignment: Assignment): Promise<void> {
    if (!this.#canResume(assignment)) return endInterrupted(this.#core, assignment)
    const reason =
      'Its station was restarted. It goes on once that has heard from another, in case it was restored from a backup, or when its operator runs `crewmesh resume`.'
    new Progress(this.#core, assignment).publish({ state: 'interrupted', reason })
    await withdrawRequests(this.#core, assignment)
  }

  async #run(assignment: Assignment, definition: Definition): Promise<void> {
    const { id } = assignment
    const run = new AssignmentRun(this.#core, assignment, definition)
    this.#runs.set(id, run)
    this.#broken.delete(id)
    try {
      if ((await run.run()) === 'over') this.#core.readiness.forget(id)
    } catch (error) {
      this.#broken.set(id, { run, error })
      throw error
    } finally {
      this.#runs.delete(id)
    }
  }

  #ask({ id, persona, summons }: Assignment): Promise<unknown> {
    const { crew, log } = this.#core
    const station = crew.roster.nameOf(summons.station)
    const summary = `Let ${station} summon ${persona}, now and from now on? Its code would run on ${crew.roster.nameOf(crew.self)}.`
    return write(
      log,
      theOperator,
      kinds.question,
      { assignment: id, kind: newcomerQuestion, approvers: [] },
      { text: summary },
    )
  }
}

export interface WithScheduler {
  scheduler: Scheduler
}
