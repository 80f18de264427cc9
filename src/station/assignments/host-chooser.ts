import { CrewError } from '../../base/errors.ts'
import { leastBusy } from '../../crew/personas/choose-host.ts'
import type { Persona } from '../../crew/personas/personas.ts'
import type { Core } from '../kernel/core.ts'

/** Spreads summonses over the hosts that could take them. */
export class HostChooser {
  readonly #core: Pick<Core, 'crew' | 'mesh'>
  /** Hosts chosen for summonses that are not written yet. They count as load, so that a burst spreads out. */
  readonly #chosen: Persona[] = []

  constructor(core: Pick<Core, 'crew' | 'mesh'>) {
    this.#core = core
  }

  /** Calls `summon` with the least busy candidate. */
  async withHost<T>(candidates: Persona[], summon: (host: Persona) => Promise<T>): Promise<T> {
    const { crew, mesh } = this.#core
    const host = leastBusy(candidates, {
      self: crew.self,
      isOnline: (id) => mesh.isOnline(id),
      loadOf: ({ name, station }) =>
        crew.assignments.openFor(name, station).length +
        this.#chosen.filter((other) => other.name === name && other.station === station).length,
    })
    if (!host)
      throw new CrewError(
        'nobody',
        'The only persona that fits is you, or is waiting for you. Send it a message, or finish.',
      )
    this.#chosen.push(host)
    try {
      return await summon(host)
    } finally {
      this.#chosen.splice(this.#chosen.indexOf(host), 1)
    }
  }
}

export interface WithHostChooser {
  hostChooser: HostChooser
}
