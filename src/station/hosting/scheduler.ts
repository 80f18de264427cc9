import type { Assignment } from '../../crew/assignments/assignment.ts'
import { nextHostAction } from '../../crew/assignments/next-step.ts'
import { newcomerQuestion } from '../../crew/assignments/questions.ts'
import { kinds, theOperator } from '../../crew/kernel/kinds.ts'
import type { Definition } from '../../host/definitions.ts'
import type { WithScreens } from '../assignments/screens.ts'
import type { Core } from '../kernel/core.ts'
import type { WithDefinitions } from '../kernel/definitions.ts'
import { Chores } from '../kernel/reconciler.ts'
import { released, Stopped } from '../kernel/stopped.ts'
import type { WithTokens } from '../kernel/tokens.ts'
import { write } from '../kernel/write.ts'
import type { WithMailboxes } from '../mail/mailbox-service.ts'
import type { WithReplication } from '../members/dependencies.ts'
import { AssignmentRun } from './assignment-run.ts'

import { endAssignment, endInterrupted } from './endings.ts'
import { withdrawRequests } from './permission.ts'
import { Progress } from './progress.ts'

/** Decides when the assignments addressed to this station run. */
export class Scheduler {
  readonly #core: Core & WithDefinitions & WithMailboxes & WithReplication & WithScreens & WithTokens
  readonly #chores: Chores
  readonly #runs = new Map<string, AssignmentRun>()
  /** Their code could not be fetched, and nothing has changed since. */
  readonly #stuck = new Set<string>()

  constructor(core: Core & WithDefinitions & WithMailboxes & WithReplication & WithScreens & WithTokens) {
    this.#core = core
    this.#chores = new Chores(core.say, () => this.reschedule())
    const { crew, log, replicator, blobs, mesh } = core
    log.on('rewritten', () => this.reschedule())
    crew.on('records', () => this.reschedule())
    replicator.on('caughtUp', () => this.reschedule())
    mesh.on('twin', () => this.reschedule())
    blobs.on('sources', () => {
      this.#stuck.clear()
      this.reschedule()
    })
    for (const assignment of this.#mine) {
      if (assignment.acceptance) this.#chores.start(assignment.id, () => this.#takeStock(assignment))
    }
  }

  runOf(assignment: string): AssignmentRun | undefined {
    return this.#runs.get(assignment)
  }

  /** Every member has been dialled once since the start. */
  noteEveryoneTried(): void {
    this.#core.readiness.hasTriedEveryone = true
    this.reschedule()
  }

  async stop(): Promise<void> {
    for (const run of this.#runs.values()) run.stop(new Stopped('suspended', 'Its host was stopped.'))
    await this.#chores.stop()
  }

  reschedule(): void {
    const { crew, definitions, mesh, readiness } = this.#core
    for (const [id, work] of this.#runs) {
      const isVoid = crew.roster.isOut(crew.self) || !crew.assignments.get(id)
      if (isVoid) work.stop(new Stopped('failed', 'A station was removed from the crew.'))
    }
    for (const assignment of this.#mine) {
      const { id, persona, summoner } = assignment
      const run = this.runOf(id)
      // An agent that is at work sees a gentle release for itself, and takes its closing turn.
      if (assignment.releaseAsked === 'abrupt' || (assignment.releaseAsked && !run?.agent))
        run?.stop(released())
      if (!this.#chores.canStart(id) || this.#stuck.has(id) || mesh.hasTwin || !readiness.allows(assignment))
        continue

      const definition = definitions.get(persona)
      const step = nextHostAction(assignment, {
        persona: definition && { ...definition, project: definition.project },
        busy: crew.assignments
          .openFor(persona, crew.self)
          .filter((one) => one.acceptance || this.#runs.has(one.id)).length,
        summonerIsOnline: mesh.isOnline(summoner),
        nowMs: Date.now(),
      })
      const isTakenUp = step.take === 'recover' && this.#canTakeUp(assignment)
      if ((step.take === 'start' || isTakenUp) && definition) this.#start(assignment, definition)
      if (step.take === 'ask') this.#chores.start(id, () => this.#ask(assignment))
      if (step.take === 'recover' && !isTakenUp)
        this.#chores.start(id, () => endInterrupted(this.#core, assignment))
      if (step.take === 'end') this.#chores.start(id, () => endAssignment(this.#core, assignment, step))
    }
  }

  get #mine(): Assignment[] {
    const { crew } = this.#core
    return crew.assignments.open.filter(({ host }) => host === crew.self)
  }

  #canTakeUp({ id, persona }: Assignment): boolean {
    const { localStore, definitions } = this.#core
    return localStore.get('session', id) !== undefined && definitions.get(persona)?.runtime.kind === 'agent'
  }

  /** For what was running when the station went down: a command has failed, and an agent will go on. */
  async #takeStock(assignment: Assignment): Promise<void> {
    if (!this.#canTakeUp(assignment)) return endInterrupted(this.#core, assignment)
    const reason =
      'Its station was restarted. It goes on once that has heard from another, in case it was restored from a backup, or when its operator runs `crewmesh resume`.'
    new Progress(this.#core, assignment).publish({ state: 'interrupted', reason })
    await withdrawRequests(this.#core, assignment)
  }

  #start(assignment: Assignment, definition: Definition): void {
    const { id } = assignment
    const run = new AssignmentRun(this.#core, assignment, definition)
    this.#runs.set(id, run)
    this.#chores.start(id, async () => {
      try {
        const outcome = await run.run()
        if (outcome === 'code-unavailable') this.#stuck.add(id)
        if (outcome === 'over') this.#core.readiness.forget(id)
      } finally {
        this.#runs.delete(id)
      }
    })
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
