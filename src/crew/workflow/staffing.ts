import type { Crew } from '../kernel/crew.ts'
import { isJudge } from '../kernel/names.ts'
import { hasLeadRole } from '../personas/leads.ts'
import { ownersOf } from '../personas/ownership.ts'
import { allows, type Persona, serves } from '../personas/personas.ts'

export const canImplement = ({ role }: Pick<Persona, 'role'>): boolean =>
  !hasLeadRole({ role }) && role !== 'researcher' && !isJudge(role)

const firstWithAny = (...choices: Persona[][]) => choices.find(({ length }) => length > 0) ?? []

/** The personas that a station may summon for a project, and which of them suits what. */
export class Staff {
  readonly all: Persona[]
  readonly #crew: Crew

  constructor(crew: Crew, station: string, project: string | undefined) {
    this.#crew = crew
    this.all = crew.personas.all.filter(
      (one) => one.runtime !== 'guest' && serves(one, project) && (one.asks || allows(one, station)),
    )
  }

  inRole(role: string): Persona[] {
    return this.all.filter((one) => one.role === role)
  }

  named(address: string): Persona[] {
    return this.all.filter(({ name, station }) =>
      [name, this.#crew.roster.address(name, station)].includes(address),
    )
  }

  /** The commands that can run a check. An agent's verdict on a check does not count. */
  checkers(name: string): Persona[] {
    return this.named(name).filter(({ runtime, role }) => runtime === 'command' && isJudge(role))
  }

  /** Of the personas that can implement, those that own the most of these paths or subsystems. */
  owners(topics: string[]): Persona[] {
    const able = this.all.filter(canImplement)
    const owned = topics.flatMap((topic) => ownersOf(able, topic, topic))
    const counts = able.map((one) => owned.filter((owner) => owner === one).length)
    return able.filter((_, index) => counts[index] === Math.max(1, ...counts))
  }

  /**
   * Owners first, then engineers, then any agent that can implement. Other commands are never picked by
   * default, because they might do anything, such as deploy.
   */
  implementers(topics: string[]): Persona[] {
    const agents = this.all.filter((one) => one.runtime === 'agent' && canImplement(one))
    return firstWithAny(this.owners(topics), this.inRole('engineer'), agents)
  }

  /** The personas in a role. If there are none, the agents that would implement the task stand in. */
  specialists(role: string, topics: string[]): Persona[] {
    return firstWithAny(
      this.inRole(role),
      this.implementers(topics).filter(({ runtime }) => runtime === 'agent'),
    )
  }
}
