import { pauseOn } from '../crew/access.ts'
import type { Assignment } from '../crew/assignment.ts'
import { kinds } from '../crew/kinds.ts'
import { nextStep } from '../crew/next-step.ts'
import { newcomerQuestion } from '../crew/questions.ts'
import type { Definition } from '../host/definitions.ts'
import type { Hosting } from './agent/hosting.ts'
import { withdrawRequests } from './agent/permission.ts'
import { Progress } from './agent/progress.ts'
import { Chores } from './chores.ts'
import { endAssignment, recover } from './endings.ts'
import { released, Stopped } from './stopped.ts'
import { Work } from './work.ts'

/** Decides when the assignments addressed to this station run. */
export class Dispatcher {
  readonly #parts: Hosting
  readonly #chores: Chores
  readonly #working = new Map<string, Work>()
  /** Their code could not be fetched, and nothing has changed since. */
  readonly #stuck = new Set<string>()
  /** Summonses and resumes that this very process wrote, so no earlier life of this station can have acted on them. */
  readonly #fresh = new Set<string>()
  /** Stations whose records this process has been level with. */
  readonly #heardFrom = new Set<string>()
  #triedEveryone = false

  constructor(parts: Hosting) {
    this.#parts = parts
    this.#chores = new Chores(parts.say, () => this.consider())
    const { crew, log, replicator, blobs } = parts
    log.on('sealed', ({ entries }) => {
      for (const entry of entries)
        if (kinds.summons.of(entry)?.host === crew.self || kinds.pause.of(entry)?.paused === false)
          this.#fresh.add(entry.id)
    })
    log.on('rewritten', () => this.consider())
    crew.on('work', () => this.consider())
    replicator.on('caughtUp', (station) => {
      this.#heardFrom.add(station)
      this.consider()
    })
    blobs.on('sources', () => {
      this.#stuck.clear()
      this.consider()
    })
    for (const { id } of crew.roster.members) if (replicator.isCaughtUpWith(id)) this.#heardFrom.add(id)
    for (const assignment of this.#mine) {
      if (assignment.acceptance) this.#chores.start(assignment.id, () => this.#takeStock(assignment))
    }
  }

  work(assignment: string): Work | undefined {
    return this.#working.get(assignment)
  }

  /** Every member has been dialled once since the start. */
  noteEveryoneTried(): void {
    this.#triedEveryone = true
    this.consider()
  }

  async stop(): Promise<void> {
    for (const work of this.#working.values()) work.stop(new Stopped('suspended', 'Its host was stopped.'))
    await this.#chores.stop()
  }

  consider(): void {
    const { crew, definitions, mesh } = this.#parts
    for (const assignment of this.#mine) {
      const { id, persona, summoner } = assignment
      const work = this.work(id)
      // An agent that is at work sees a gentle release for itself, and takes its closing turn.
      if (assignment.releaseAsked === 'abrupt' || (assignment.releaseAsked && !work?.agent))
        work?.stop(released())
      if (!this.#chores.canStart(id) || this.#stuck.has(id) || !this.#knowsEnoughFor(assignment)) continue

      const definition = definitions.get(persona)
      const step = nextStep(assignment, {
        persona: definition && { ...definition, project: definition.project },
        busy: crew.assignments
          .openFor(persona, crew.self)
          .filter((one) => one.acceptance || this.#working.has(one.id)).length,
        summonerIsOnline: mesh.isOnline(summoner),
        nowMs: Date.now(),
      })
      const isTakenUp = step.take === 'recover' && this.#canTakeUp(assignment)
      if ((step.take === 'start' || isTakenUp) && definition) this.#start(assignment, definition)
      if (step.take === 'ask') this.#chores.start(id, () => this.#ask(assignment))
      if (step.take === 'recover' && !isTakenUp)
        this.#chores.start(id, () => recover(this.#parts, assignment))
      if (step.take === 'end') this.#chores.start(id, () => endAssignment(this.#parts, assignment, step))
    }
  }

  get #mine(): Assignment[] {
    const { crew } = this.#parts
    return crew.assignments.open.filter(({ host }) => host === crew.self)
  }

  /** A home that was restored from a backup has forgotten what it ran since, and only its peers can remind it. */
  #knowsEnoughFor(assignment: Assignment): boolean {
    const { crew, replicator } = this.#parts
    const { id, summoner, acceptance, releaseAsked } = assignment
    if (acceptance && (releaseAsked || this.#fresh.has(pauseOn(crew, assignment)?.entry.id ?? '')))
      return true
    if (this.#fresh.has(id) || crew.roster.members.length === 1) return true
    const hasSynced = this.#heardFrom.has(summoner) || (this.#triedEveryone && this.#heardFrom.size > 0)
    return hasSynced && !replicator.isBehindOn(crew.self) && !replicator.isBehindOn(summoner)
  }

  #canTakeUp({ id, persona }: Assignment): boolean {
    const { notes, definitions } = this.#parts
    return notes.get('session', id) !== undefined && definitions.get(persona)?.runtime.kind === 'agent'
  }

  /** For what was running when the station went down: a command has failed, and an agent will go on. */
  async #takeStock(assignment: Assignment): Promise<void> {
    if (!this.#canTakeUp(assignment)) return recover(this.#parts, assignment)
    const reason =
      'Its station was restarted. It goes on once that has heard from another, in case it was restored from a backup, or when its operator runs `crewmesh resume`.'
    new Progress(this.#parts, assignment).tell({ state: 'interrupted', reason })
    await withdrawRequests(this.#parts, assignment)
  }

  #start(assignment: Assignment, definition: Definition): void {
    const { id } = assignment
    const work = new Work(this.#parts, assignment, definition)
    this.#working.set(id, work)
    this.#chores.start(id, async () => {
      try {
        const outcome = await work.run()
        if (outcome === 'code-unavailable') this.#stuck.add(id)
        if (outcome === 'over') this.#fresh.delete(id)
      } finally {
        this.#working.delete(id)
      }
    })
  }

  #ask({ id, persona, summons }: Assignment): Promise<unknown> {
    const { crew, log } = this.#parts
    const station = crew.roster.nameOf(summons.station)
    const summary = `Let ${station} summon ${persona}, now and from now on? Its code would run on ${crew.roster.nameOf(crew.self)}.`
    return log.append(
      kinds.question.draft({ assignment: id, kind: newcomerQuestion, approvers: [] }, summary),
    )
  }
}
