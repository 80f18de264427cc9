import fc from 'fast-check'
import { expect, test } from 'vitest'
import { limits } from '../../src/base/limits.ts'
import { operator } from '../../src/crew/names.ts'
import type { Entry } from '../../src/log/entry.ts'
import { tries } from '../support/effort.ts'
import type { Endpoint } from '../support/fake-network.ts'
import { SimulatedCrew } from '../support/simulated-crew.ts'
import { type Home, messageTo, type SimulatedStation } from '../support/simulated-station.ts'

/** Four stations to which things happen, and what they were promised meanwhile. */
class Trial {
  readonly world: SimulatedCrew
  readonly acknowledged: Entry[] = []
  /** Each list was sent by one process in that order. */
  readonly sequences = new Map<unknown, string[]>()
  /** Disks that were replaced by a backup. They return at the end, since they may hold the only copy of a record. */
  readonly setAside: { name: string; home: Home }[] = []
  readonly backups = new Map<SimulatedStation, Home>()
  #texts = 0

  constructor(world: SimulatedCrew) {
    this.world = world
  }

  send(from: SimulatedStation, bytes = 0): void {
    const label = `${this.#texts++}`
    this.sequences.set(from.log, [...(this.sequences.get(from.log) ?? []), label])
    const draft = messageTo(this.world.stations, label.padEnd(bytes))
    void from.log.append(draft).then((entry) => this.acknowledged.push(entry))
  }
}

type Act = (trial: Trial, station: SimulatedStation, other: SimulatedStation, size: number) => unknown

const acts = {
  write: (trial, station) => trial.send(station),
  writeMuch(trial, station, _other, size) {
    for (let count = 0; count <= size; count++) trial.send(station, limits.segmentBytes)
  },
  wait: ({ world }, _station, _other, size) => world.timeline.advance(2 ** size),
  connect({ world: { network } }, station, other, size) {
    if (station !== other && !network.between(station, other))
      network.connect(station, other).there.latencyMs = size
  },
  cut: ({ world }, station, other) => world.network.between(station, other)?.cut(),
  congest({ world }, station, other) {
    const link = world.network.between(station, other)
    if (link) link.there.congested = !link.there.congested
  },
  stall({ world }, station, other, size) {
    const link = world.network.between(station, other)
    if (link) link.back.latencyMs = size % 2 ? 2 : 1.5 * limits.pullMs
  },
  slowDisk: (_trial, station, _other, size) => Object.assign(station, { fsyncMs: 1 + size ** 2 }),
  skew: (_trial, { environment }, _other, size) => Object.assign(environment, { skewMs: (size - 5) * 1e7 }),
  crash: (_trial, station, _other, size) => station.crash(size % 3).start(),
  backUp: ({ backups }, station) => backups.set(station, station.backUp()),
  async restore({ backups, setAside }, station) {
    setAside.push({ name: station.name, home: station.backUp() })
    await station.restore(backups.get(station) ?? station.backUp())
  },
  async fork(trial, station, other) {
    const twin = await station.twin()
    for (const copy of [station, twin]) trial.send(copy)
    trial.world.stations.push(twin)
    trial.world.network.connect(twin, other)
  },
} satisfies Record<string, Act>

type Weights = Partial<Record<keyof typeof acts, number>>
type Step = [act: keyof Weights, station: number, other: number, size: number]

function schedules(weights: Weights) {
  const names = Object.entries(weights).flatMap(([name, weight]) =>
    Array<keyof Weights>(weight).fill(name as keyof Weights),
  )
  const step = fc.tuple(fc.constantFrom(...names), fc.nat(7), fc.nat(7), fc.nat(9))
  return fc.array(step, { maxLength: 60, size: 'max' })
}

/** Runs a schedule, then heals. Links that are up stay up, because a new link would hide a stalled old one. */
async function run(schedule: Step[]): Promise<Trial> {
  const { world } = await SimulatedCrew.of('laptop', 'relay', 'desk', 'buildbox')
  const { network, stations } = world
  const trial = new Trial(world)
  const pick = (index: number) => stations[index % stations.length] as SimulatedStation
  for (const [act, station, other, size] of schedule) {
    await acts[act](trial, pick(station), pick(other), size)
    await world.timeline.advance(0)
  }

  for (const { name, home } of trial.setAside)
    stations.push(await (await world.replicaOf(name, pick(0))).restore(home))
  const reached = new Set<Endpoint>([pick(0)])
  for (const station of stations) {
    for (const known of reached) {
      for (const { ends } of network.links) if (ends.includes(known)) for (const end of ends) reached.add(end)
    }
    if (!reached.has(station)) network.connect([...reached].at(-1) ?? station, station)
  }
  await world.timeline.settle(2 * limits.pullMs)
  return trial
}

function expectConvergence({ world, acknowledged, sequences }: Trial): void {
  expect(new Set(world.stations.map(({ digest }) => digest)).size).toBe(1)
  for (const { log, crew, replicator } of world.stations) {
    expect(log.problem).toBeUndefined()
    expect(acknowledged.filter(({ id, text }) => log.archive.entry(id)?.text !== text).length).toBe(0)
    expect(world.stations.filter(({ id }) => replicator.isBehindOn(id))).toEqual([])

    const inbox = crew.mail.unread(operator).entries.map(({ text }) => text.trim())
    const delivered = new Set(inbox)
    expect(inbox.length).toBe(delivered.size)
    expect(acknowledged.filter(({ text }) => !delivered.has(text.trim())).length).toBe(0)
    for (const sent of sequences.values()) {
      expect(inbox.filter((label) => sent.includes(label))).toEqual(
        sent.filter((label) => delivered.has(label)),
      )
    }
  }
  for (const { ends } of world.network.links) expect(ends[0].replicator.isCaughtUpWith(ends[1].id)).toBe(true)
}

const links: Weights = { write: 10, wait: 6, connect: 6, cut: 1, congest: 2, slowDisk: 2 }

test.each<[string, Weights, number]>([
  ['links come, go, congest and stall', { ...links, stall: 1 }, 50],
  ['stations crash and clocks jump', { ...links, crash: 3, skew: 2 }, 30],
  ['homes are restored and logs fork', { ...links, crash: 1, backUp: 2, restore: 2, fork: 1 }, 30],
  ['histories outgrow a page', { ...links, writeMuch: 1, cut: 3, stall: 1, crash: 1 }, 6],
])('stations converge and lose nothing when %s', async (_faults, weights, runs) => {
  const property = fc.asyncProperty(schedules(weights), async (schedule) =>
    expectConvergence(await run(schedule)),
  )
  await fc.assert(property, tries(runs))
})

test('over links that hold, what is shared is not sent again, and what is new at most twice', async () => {
  const sharedSegments = 40
  const shared = Array.from({ length: sharedSegments }, (): Step[] => [
    ['write', 0, 0, 0],
    ['wait', 0, 0, 2],
  ])
  const chain = [0, 1, 2].map((station): Step => ['connect', station, station + 1, 2])
  const property = fc.asyncProperty(schedules({ write: 10, wait: 5, connect: 3 }), async (schedule) => {
    const { world, acknowledged } = await run([...shared.flat(), ...chain, ['wait', 0, 0, 9], ...schedule])
    const others = world.stations.length - 1
    const fresh = new Set(acknowledged.map(({ segment }) => segment.hash)).size - sharedSegments
    const sent = world.network.wires.flatMap((wire) => wire.segments).length
    // The admissions, then the shared history, then the rest: a push that overtakes its parent is sent again in a run.
    expect(sent).toBeLessThanOrEqual(others * (others + sharedSegments + 2 * fresh))
  })
  await fc.assert(property, tries(15))
})
