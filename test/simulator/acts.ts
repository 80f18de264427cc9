import { limits } from '../../src/base/limits.ts'
import { kinds } from '../../src/crew/kernel/kinds.ts'
import { memory, summons, verdict } from '../support/drafts.ts'
import { admissionBy } from '../support/simulated-crew.ts'
import type { SimulatedStation } from '../support/simulated-station.ts'
import type { Trial } from './trial.ts'

/** `size` is from 0 to 9. */
type Act = (trial: Trial, station: SimulatedStation, other: SimulatedStation, size: number) => unknown

const onLink =
  (change: (link, size: number, trial: Trial) => unknown): Act =>
  (trial, station, other, size) => {
    const link = trial.world.network.between(station, other)
    if (link && station !== other) change(link, size, trial)
  }

export const acts = {
  write: (trial, station) => trial.send(station),
  writeMuch(trial, station, _other, size) {
    for (let count = 0; count <= size; count++) trial.send(station, limits.segmentBytes)
  },
  summon: (trial, station, other) => trial.write(station, summons(other)),
  judge: (trial, station, _other, size) => trial.write(station, verdict(size % 2 === 0)),
  remember: (trial, station, _other, size) => trial.write(station, memory(`fact ${size}`)),
  redact(trial, station, _other, size) {
    const record = trial.acknowledged.at(-size)?.id
    if (record) trial.write(station, kinds.redaction.draft({ record }))
  },
  /** Whether or not it has the right. */
  remove(trial, station, { id }) {
    trial.write(
      station,
      kinds.removal.draft({
        station: id,
        heads: station.log.archive.forest.heads(id),
        signature: new Uint8Array(),
      }),
    )
  },
  promote: (trial, station, other) =>
    trial.write(station, kinds.admission.draft(admissionBy(station, other.name, { isAdmin: true }))),

  wait: ({ world }, _station, _other, size) => world.timeline.advance(2 ** size),
  connect(trial, station, other, size) {
    const { network } = trial.world
    if (trial.mayLink(station, other) && !network.between(station, other))
      network.connect(station, other).there.latencyMs = size
  },
  cut: onLink((link) => link.cut()),
  congest: onLink(({ there }) => Object.assign(there, { congested: !there.congested })),
  stall: onLink(({ back }, size) => Object.assign(back, { latencyMs: size % 2 ? 2 : 1.5 * limits.pullMs })),
  duplicate: onLink(({ there }) => Object.assign(there, { duplicates: true })),
  lose: onLink((link, size, { broken }) => {
    let frames = 0
    link.there.alter = (content) => (++frames % (2 + size) === 0 ? undefined : content)
    broken.add(link)
  }),
  partitionOneWay: onLink((link, _size, { broken }) => {
    link.back.alter = () => undefined
    broken.add(link)
  }),

  slowDisk: (_trial, station, _other, size) => Object.assign(station, { fsyncMs: 1 + size ** 2 }),
  skew: (_trial, { environment }, _other, size) => Object.assign(environment, { skewMs: (size - 5) * 2e7 }),
  crash: (_trial, station, _other, size) => station.crash(size % 3).start(),
  backUp: ({ backups }, station) => backups.set(station, station.backUp()),
  async restore({ backups, setAside, forgetful }, station) {
    forgetful.add(station.id)
    setAside.push({ name: station.name, home: station.backUp() })
    await station.restore(backups.get(station) ?? station.backUp())
  },
  async clone(trial, station, other) {
    trial.forgetful.add(station.id)
    const twin = await station.twin()
    // Two machines never write in the very same millisecond all along.
    twin.environment.skewMs += trial.world.stations.length
    for (const copy of [station, twin]) trial.send(copy)
    trial.world.stations.push(twin)
    if (trial.mayLink(twin, other)) trial.world.network.connect(twin, other)
  },
} satisfies Record<string, Act>

export type Weights = Partial<Record<keyof typeof acts, number>>
export type Step = [act: keyof Weights, station: number, other: number, size: number]
