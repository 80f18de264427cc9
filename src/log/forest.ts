import { sha256 } from '../base/bytes.ts'
import type { Branch, Place, Span } from '../base/generated/storage.ts'
import { limits } from '../base/limits.ts'
import { segmentKey } from './record-id.ts'

type BranchPosition = Pick<Place, 'branch' | 'position'>

/** The shape of every station's history: which segments are held, and how they descend from each other. */
export class Forest {
  /** Indexed by id. */
  readonly branches: Branch[] = []
  readonly #stations = new Map<string, { heads: Set<string>; branchIds: number[] }>()
  readonly #headPlaces = new Map<string, Place>()

  /** Adds a branch or replaces it with a longer version. New branches must come in order of id. */
  grow(branch: Branch): void {
    const station = this.#stations.get(branch.station) ?? { heads: new Set(), branchIds: [] }
    this.#stations.set(branch.station, station)
    const shorter = this.branches[branch.id]
    if (!shorter) station.branchIds.push(branch.id)
    for (const hash of shorter ? [shorter.tip] : branch.parents.map((parent) => parent.hash)) {
      station.heads.delete(hash)
      this.#headPlaces.delete(segmentKey(hash))
    }
    station.heads.add(branch.tip)
    this.#headPlaces.set(segmentKey(branch.tip), {
      branch: branch.id,
      position: branch.last,
      clock: branch.clock,
    })
    this.branches[branch.id] = branch
  }

  /** The place of a segment that is a head, meaning that nothing descends from it. */
  headPlace(hashOrKey: string): Place | undefined {
    return this.#headPlaces.get(segmentKey(hashOrKey))
  }

  get stations(): string[] {
    return [...this.#stations.keys()]
  }

  /** A station's segments that have no descendant. There is one, unless its home was restored or copied. */
  heads(station: string): string[] {
    return [...(this.#stations.get(station)?.heads ?? [])].sort()
  }

  get records(): number {
    return this.branches.reduce((sum, branch) => sum + branch.records, 0)
  }

  /** A hash of all heads. Two stations have the same digest exactly when they hold the same segments. */
  get digest(): string {
    return sha256(
      this.stations
        .flatMap((station) => this.heads(station))
        .sort()
        .join(),
    )
  }

  /** Segments that a peer is likely to share even if it does not know our heads. */
  landmarks(station: string): string[] {
    const recent = this.#branchesOf(station).slice(-limits.landmarkLogs)
    return [...this.heads(station), ...recent.flatMap((branch) => branch.parents.map(({ hash }) => hash))]
  }

  /** The spans of a station's history, parents first, without the `known` segments and their ancestors. */
  beyond(station: string, known: BranchPosition[]): Span[] {
    const reached = new Map<number, number>()
    const reach = ({ branch, position }: BranchPosition) =>
      reached.set(branch, Math.max(position, reached.get(branch) ?? 0))
    known.forEach(reach)
    const spans: Span[] = []
    for (const branch of this.#branchesOf(station).reverse()) {
      const position = reached.get(branch.id)
      if (position !== undefined) branch.parents.forEach(reach)
      const first = position === undefined ? branch.first : position + 1
      if (first <= branch.last) spans.push({ branch: branch.id, first, last: branch.last })
    }
    return spans.reverse()
  }

  /** Whether `earlier` is `later` or leads to it within one log. */
  leadsTo(earlier: BranchPosition, later: BranchPosition): boolean {
    let current: BranchPosition | undefined = later
    while (current && current.branch !== earlier.branch) {
      const branch: Branch | undefined = this.branches[current.branch]
      current = branch?.first ? branch.parents[0] : undefined
    }
    return current !== undefined && earlier.position <= current.position
  }

  #branchesOf(station: string): Branch[] {
    return this.#stations.get(station)?.branchIds.flatMap((id) => this.branches[id] ?? []) ?? []
  }
}
