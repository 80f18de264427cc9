import { nextHostAction } from '../../src/crew/assignments/next-step.ts'
import { Readiness } from '../../src/crew/assignments/readiness.ts'
import { kinds } from '../../src/crew/kernel/kinds.ts'
import type { Entry } from '../../src/log/entry.ts'
import type { Draft } from '../../src/log/segment.ts'
import type { FakeLink } from '../support/fake-network.ts'
import type { SimulatedCrew } from '../support/simulated-crew.ts'
import { type Home, messageTo, type SimulatedStation } from '../support/simulated-station.ts'

/** Stations to which things happen, and what they were promised meanwhile. */
export class Trial {
  readonly world: SimulatedCrew
  readonly acknowledged: Entry[] = []
  /** Each list was sent by one process in that order. */
  readonly sequences = new Map<unknown, string[]>()
  /** Disks that were replaced by a backup. They return at the end, since they may hold the only copy of a record. */
  readonly setAside: { name: string; home: Home }[] = []
  readonly backups = new Map<SimulatedStation, Home>()
  /** Keys whose homes have been restored or copied. */
  readonly forgetful = new Set<string>()
  /** How often each summons has been run. */
  readonly runs = new Map<string, number>()
  /** Links that have lost a frame. A real one would end, at the latest when heartbeats are missed. */
  readonly broken = new Set<FakeLink>()
  #texts = 0

  constructor(world: SimulatedCrew) {
    this.world = world
    world.onStart = (station) => this.#host(station)
    for (const station of world.stations) this.#host(station)
  }

  write(from: SimulatedStation, draft: Draft): void {
    void from.log.append(draft).then((entry) => this.acknowledged.push(entry))
  }

  send(from: SimulatedStation, bytes = 0): void {
    const label = `${this.#texts++}`
    this.sequences.set(from.log, [...(this.sequences.get(from.log) ?? []), label])
    this.write(from, messageTo(this.world.stations, label.padEnd(bytes)))
  }

  /** As the mesh does: each end must accept the other. */
  mayLink(one: SimulatedStation, other: SimulatedStation): boolean {
    const accepts = ({ crew }: SimulatedStation, { id, crew: theirs }: SimulatedStation) =>
      crew.roster.accepts(id, theirs.roster.everyone.find((member) => member.id === id)?.credentials ?? [])
    return one.id !== other.id && accepts(one, other) && accepts(other, one)
  }

  /** Takes up summonses by the station's own rules, and cuts off whoever is removed. */
  #host(station: SimulatedStation): void {
    const { log, crew, replicator, environment } = station
    const readiness = new Readiness({ log, crew, replicator }, environment)
    readiness.hasTriedEveryone = true
    const persona = {
      allowed: this.world.stations.map(({ id }) => id),
      asks: false,
      project: undefined,
      slots: 9,
    }
    const taken = new Set<string>()
    const consider = () => {
      for (const assignment of crew.assignments.open) {
        const { id, host } = assignment
        const step = nextHostAction(assignment, { persona, busy: 0, summonerIsOnline: true, nowMs: 0 })
        if (host !== crew.self || taken.has(id) || step.take !== 'start' || !readiness.allows(assignment))
          continue
        taken.add(id)
        const acceptance = kinds.acceptance.draft({
          assignment: id,
          runtime: 'command',
          family: '',
          model: '',
        })
        void log.append(acceptance).then(() => this.runs.set(id, (this.runs.get(id) ?? 0) + 1))
      }
    }
    crew.on('records', consider)
    replicator.on('caughtUp', consider)
    crew.on('roster', () => {
      for (const link of [...this.world.network.links])
        if (link.ends.includes(station) && !this.mayLink(...link.ends)) link.cut()
    })
  }
}
