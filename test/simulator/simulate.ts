import { limits } from '../../src/base/limits.ts'
import { bytesFromSeed } from '../support/fake-environment.ts'
import { SimulatedCrew } from '../support/simulated-crew.ts'
import type { SimulatedStation } from '../support/simulated-station.ts'
import { acts, type Step, type Weights } from './acts.ts'
import { checkPromises } from './promises.ts'
import { Trial } from './trial.ts'

const usual: Weights = { write: 8, summon: 3, judge: 1, remember: 1, wait: 10, connect: 10, cut: 1 }
const faults: Weights[] = [
  { congest: 2, stall: 1, slowDisk: 2 },
  { lose: 2, duplicate: 2, partitionOneWay: 2 },
  { crash: 4, slowDisk: 2 },
  { skew: 3 },
  { backUp: 2, restore: 2 },
  { clone: 1 },
  { remove: 3, promote: 1 },
  { redact: 3 },
]

/** Each seed turns on its own few kinds of fault, which finds more than all of them at once would. */
export function scheduleFor(seed: number): Step[] {
  const bytes = [...bytesFromSeed(`${seed}`, 512)]
  const draw = (below: number) => (bytes.pop() ?? 0) % below
  const weights = Object.assign(
    {},
    usual,
    ...faults.filter(() => draw(5) < 2),
    draw(50) === 0 && { writeMuch: 1 },
  )
  const names = Object.entries(weights).flatMap(([name, weight]) => Array(weight).fill(name))
  return Array.from({ length: 20 + draw(50) }, () => [
    names[draw(names.length)],
    draw(60),
    draw(60),
    draw(10),
  ])
}

/** Runs a schedule on a founder, two admins of one rank and two members, then heals the network and checks the promises. */
export async function simulate(schedule: Step[]): Promise<Trial> {
  const { world, laptop } = await SimulatedCrew.of('laptop')
  const relay = await world.admit(laptop, 'relay', { isAdmin: true })
  await world.admit(laptop, 'desk', { isAdmin: true })
  await world.admit(laptop, 'buildbox')
  await world.admit(relay, 'attic')
  const { stations, timeline } = world
  await world.meet(...stations)

  const trial = new Trial(world)
  const pick = (index: number) => stations[index % stations.length]
  for (const [act, station, other, size] of schedule) {
    await acts[act](trial, pick(station), pick(other), size)
    await timeline.advance(0)
  }
  for (const link of trial.broken) link.cut()
  for (const { name, home } of trial.setAside)
    stations.push(await (await world.replicaOf(name, laptop)).restore(home))

  const members = await heal(trial)
  // Text that was erased on a removed admin's word is asked for at growing intervals.
  if (schedule.some(([act]) => act === 'redact')) await timeline.advance(64 * limits.pullMs)
  const [first] = members
  if (!first) return trial
  // A station that joins only now, and so gets everything in another order.
  world.onStart = () => {}
  const observer = await world.replicaOf('observer', first)
  await world.meet(observer, first)
  await checkPromises(trial, members, observer)
  return trial
}

/** Links that are up stay up, because a new link would hide a stalled old one. Gives the stations that are still in. */
async function heal(trial: Trial): Promise<SimulatedStation[]> {
  const { network, stations, timeline } = trial.world
  const reachedFrom = (station: SimulatedStation) => {
    const reached = new Set([station])
    for (const known of reached)
      for (const { ends } of network.links) if (ends.includes(known)) for (const end of ends) reached.add(end)
    return reached
  }
  for (let isNew = true; isNew; ) {
    await timeline.settle(2 * limits.pullMs)
    isNew = false
    for (const one of stations)
      for (const other of stations) {
        if (reachedFrom(one).has(other) || !trial.mayLink(one, other)) continue
        network.connect(one, other)
        isNew = true
      }
  }
  // A station that is out may never learn so. The crew is what the highest rank that is still in says it is.
  const byRank = stations.toSorted((a, b) => rankOf(a) - rankOf(b))
  const isOut = (one: SimulatedStation) =>
    stations.some((other) => rankOf(other) <= rankOf(one) && other.crew.roster.isOut(one.id))
  const head = byRank.find((one) => !isOut(one))
  const members = byRank.filter(({ id }) => head?.crew.roster.has(id))
  return members.every((one) => members.every((other) => one.id !== other.id || canMeet(one, other)))
    ? members
    : []
}

/** Copies of one home cannot link to each other, so they meet only through a member that neither has removed. */
const canMeet = (one: SimulatedStation, copy: SimulatedStation) =>
  one.crew.roster.members.some(({ id }) => id !== one.id && copy.crew.roster.has(id))

function rankOf({ id, crew }: SimulatedStation): number {
  const seat = crew.roster.everyone.find((member) => member.id === id)
  return seat?.admin ? seat.depth : Number.MAX_SAFE_INTEGER
}

export async function runSeed(seed: number): Promise<void> {
  await simulate(scheduleFor(seed)).catch((cause) => {
    throw new Error(
      `Seed ${seed} fails: ${cause.message.split('\n')[0]}. Repeat it with \`npm run simulate -- 1 ${seed}\`.`,
      { cause },
    )
  })
}
