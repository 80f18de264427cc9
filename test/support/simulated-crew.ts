import { sha256 } from '../../src/base/bytes.ts'
import { kinds } from '../../src/crew/kernel/kinds.ts'
import { signAdmission } from '../../src/crew/members/credentials.ts'
import { identityOf, SimulatedStation, World } from './simulated-station.ts'

/** Simulated stations that have joined each other, and the ways in which they meet. */
export class SimulatedCrew extends World {
  readonly stations: SimulatedStation[] = []

  /** The first founds the crew and admits the rest. They end level with each other, and not connected. */
  static async of<Name extends string>(...names: Name[]) {
    const world = new SimulatedCrew()
    for (const name of names) {
      const [founder] = world.stations
      if (founder) await world.admit(founder, name)
      else await world.#found(name)
    }
    await world.meet(...world.stations)
    const byName = Object.fromEntries(world.stations.map((station) => [station.name, station]))
    return { world, ...(byName as Record<Name, SimulatedStation>) }
  }

  /** The newcomer ends level with the admin. `label` is the name it is given, if that is not its own. */
  async admit(admin: SimulatedStation, name: string, { isAdmin = false, label = name } = {}) {
    const newcomer = await this.replicaOf(name, admin)
    await admin.write(kinds.admission.draft(admissionBy(admin, name, { isAdmin, label })))
    this.stations.push(newcomer)
    await this.meet(admin, newcomer)
    return newcomer
  }

  /** A station with this name's key that holds only the founding segment. */
  async replicaOf(name: string, { log }: SimulatedStation): Promise<SimulatedStation> {
    const replica = await new SimulatedStation(this, name).start()
    await replica.take([log.archive.segment(log.crew)?.bytes as Uint8Array], log.crew)
    return replica
  }

  /** Links each to the next, lets them talk until they have nothing left to say, and parts them. */
  async meet(...stations: SimulatedStation[]): Promise<void> {
    const links = stations
      .slice(1)
      .map((station, index) => this.network.connect(stations[index] ?? station, station))
    await this.timeline.settle()
    for (const link of links) link.cut()
  }

  async #found(stationName: string): Promise<void> {
    const founder = await new SimulatedStation(this, stationName).start()
    const recoveryKey = identityOf('recovery').station
    await founder.write(kinds.founding.draft({ crewName: 'test', stationName, recoveryKey }))
    this.stations.push(founder)
  }
}

export function admissionBy(admin: SimulatedStation, name: string, { isAdmin = false, label = name } = {}) {
  const grant = { station: identityOf(name).station, name: label, admin: isAdmin, invite: sha256(name) }
  return signAdmission(admin.log.crew, admin.identity, grant)
}
