import { Crew, viewsVersion } from '../../src/crew/kernel/crew.ts'
import { kinds } from '../../src/crew/kernel/kinds.ts'
import { operator } from '../../src/crew/kernel/names.ts'
import type { Entry } from '../../src/log/entry.ts'
import { type Identity, identityFromSeed } from '../../src/log/identity.ts'
import { Log } from '../../src/log/log.ts'
import { project } from '../../src/log/projection.ts'
import { Replicator } from '../../src/log/replicator.ts'
import type { Draft } from '../../src/log/segment.ts'
import { checkRun, type Rejection } from '../../src/log/validate.ts'
import { bytesFromSeed, FakeEnvironment, Timeline } from './fake-environment.ts'
import { FakeNetwork } from './fake-network.ts'
import { MemoryStore } from './memory-store.ts'

/** What simulated stations share. */
export class World {
  readonly timeline = new Timeline()
  readonly network = new FakeNetwork(this.timeline)
  onStart: (station: SimulatedStation) => void = () => {}
  #seeds = 0

  freshSeed(): string {
    return `seed ${this.#seeds++}`
  }
}

export interface Home {
  log: MemoryStore
  views: MemoryStore
}

export const identityOf = (name: string): Identity => identityFromSeed(bytesFromSeed(name, 32))

export const messageTo = (stations: { id: string }[], text: string): Draft => {
  const to = stations.map(({ id }) => ({ station: id, name: operator, assignment: '' }))
  return kinds.message.draft(
    { to, all: false, urgent: false, reply: '', chain: '', turns: 0, about: '' },
    text,
  )
}

/** The real log, views and replicator, on a simulated disk, clock and network. The name decides the key. */
export class SimulatedStation {
  readonly name: string
  readonly identity: Identity
  readonly id: string
  fsyncMs = 1
  home: Home
  // These four are replaced at each start.
  environment!: FakeEnvironment
  log!: Log
  crew!: Crew
  replicator!: Replicator
  /** The runs that the views were given during the latest start. */
  replayedRuns = 0
  /** By default this fails the test run. */
  onViewFailure = (error: Error): void => void Promise.reject(error)
  readonly #world: World

  constructor(world: World, name: string) {
    this.#world = world
    this.name = name
    this.identity = identityOf(name)
    this.id = this.identity.station
    const fsync = () => world.timeline.delay(this.fsyncMs)
    this.home = { log: new MemoryStore(fsync), views: new MemoryStore(fsync) }
  }

  get digest(): string {
    return this.log.archive.forest.digest
  }

  async start({ seed = this.#world.freshSeed(), version = viewsVersion } = {}): Promise<this> {
    const { timeline } = this.#world
    const environment = new FakeEnvironment(timeline, seed)
    environment.skewMs = this.environment?.skewMs ?? 0
    const log = await timeline.finish(Log.open(this.home.log, this.identity, environment))
    let runs = 0
    const { views: crew } = await timeline.finish(
      project({
        log,
        store: this.home.views,
        environment,
        version,
        create: (table) => new Crew(table, log.archive, this.id).on('changed', () => runs++),
        onError() {},
        onFailure: (error) => this.onViewFailure(error),
      }),
    )
    const replicator = new Replicator(log, environment, (station) => crew.roster.knows(station))
    crew.on('roster', () => replicator.membershipChanged())
    crew.on('changed', () => {
      const { erase, restore } = crew.redactions.due()
      if (erase.length > 0) void log.erase(erase)
      if (restore.length > 0) void log.restore(restore)
    })
    Object.assign(this, { environment, log, crew, replicator, replayedRuns: runs })
    this.#world.onStart(this)
    return this
  }

  /** Cuts the power. Of each store's writes that no fsync has covered, the first `unsyncedKept` survive. */
  crash(unsyncedKept = 0): this {
    this.#world.network.isolate(this)
    this.environment.kill()
    this.home = { log: this.home.log.crash(unsyncedKept), views: this.home.views.crash(unsyncedKept) }
    return this
  }

  /** Kills the process but not the machine, so the disk keeps whatever it was given. */
  restart(options?: Parameters<SimulatedStation['start']>[0]): Promise<this> {
    return this.crash(Number.POSITIVE_INFINITY).start(options)
  }

  backUp(): Home {
    return { log: this.home.log.copy(), views: this.home.views.copy() }
  }

  restore({ log, views }: Home): Promise<this> {
    this.crash().home = { log: log.copy(), views: views.copy() }
    return this.start()
  }

  /**
   * Returns a second process with this one's disk and memory, as a snapshot of a running machine would. Both are at
   * the same position of the same log, so their next writes fork it.
   */
  async twin(): Promise<SimulatedStation> {
    const seed = this.#world.freshSeed()
    await this.restart({ seed })
    const twin = new SimulatedStation(this.#world, this.name)
    twin.home = this.backUp()
    await twin.start({ seed })
    twin.environment.skewMs = this.environment.skewMs
    const shared = [this, twin].map(({ log }) => log.append(messageTo([], 'before the snapshot')))
    await this.#world.timeline.finish(Promise.all(shared))
    return twin
  }

  write(draft: Draft, key?: string): Promise<Entry> {
    return this.#world.timeline.finish(this.log.append(draft, key))
  }

  /** Checks and stores a run without a link, whether or not its author is known to be a member. */
  async take(segments: Uint8Array[], crew = this.log.crew): Promise<Rejection | undefined> {
    const run = checkRun(segments, { crew, isMember: () => true })
    return typeof run === 'string' ? run : this.#world.timeline.finish(this.log.ingest(run))
  }

  async sendReceipts(): Promise<void> {
    const marks = this.crew.receipts.owed
    if (marks.length > 0) await this.write(kinds.receipt.draft({ marks }))
  }

  /** Reads the operator's unread mail, marks it, and sends the receipt. */
  async readMail(limit?: number): Promise<string[]> {
    const entries = this.crew.mail.unread(operator).entries.slice(0, limit)
    this.crew.mail.markRead(operator, entries)
    await this.sendReceipts()
    return entries.map((entry) => entry.text)
  }
}
