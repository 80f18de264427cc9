import { kinds } from '../../src/crew/kernel/kinds.ts'
import { stationsToDial } from '../../src/mesh/ring.ts'
import { admissionBy, SimulatedCrew } from '../support/simulated-crew.ts'
import { messageTo } from '../support/simulated-station.ts'

/** A large crew, linked as real stations choose, in which a few broadcast. Every `absentEvery`th member is off. */
export async function simulateCrowd(size: number, absentEvery: number) {
  const { world, founder } = await SimulatedCrew.of('founder')
  const { timeline, network } = world
  const names = Array.from({ length: size - 1 }, (_, index) => `s${index}`)
  await timeline.finish(
    Promise.all(names.map((name) => founder.log.append(kinds.admission.draft(admissionBy(founder, name))))),
  )
  const present = new Map([[founder.id, founder]])
  for (const name of names.filter((_, index) => index % absentEvery > 0)) {
    const station = await world.replicaOf(name, founder)
    present.set(station.id, station)
  }

  const members = founder.crew.roster.members.map(({ id }) => id)
  for (const station of present.values())
    for (const id of stationsToDial(station.id, members, (one) => !present.has(one))) {
      const other = present.get(id)
      if (other && !network.between(station, other)) network.connect(station, other)
    }
  await timeline.settle()

  const stations = [...present.values()]
  const senders = stations.slice(-5)
  const received = () => network.wires.reduce((sum, { segments }) => sum + segments.length, 0)
  const before = received()
  let slowestMs = 0
  for (const sender of senders) {
    const startMs = timeline.nowMs
    const { id } = await sender.write(messageTo(stations, 'to all'))
    while (timeline.nowMs - startMs < 5000 && !stations.every(({ log }) => log.archive.entry(id)))
      await timeline.advance(5)
    slowestMs = Math.max(slowestMs, timeline.nowMs - startMs)
    await timeline.settle()
  }
  const links = [...network.links].flatMap(({ ends }) => ends)
  return {
    slowestMs,
    copiesEach: (received() - before) / senders.length / (stations.length - 1),
    mostLinks: Math.max(...stations.map((station) => links.filter((end) => end === station).length)),
    digests: new Set(stations.map(({ digest }) => digest)).size,
  }
}
