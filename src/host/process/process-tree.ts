import type { ProcessTable, RunningProcess } from './process-table.ts'

/** Set for a supervised program and inherited by what it starts, even across setsid and a double fork. */
export const markVariable = 'CREWMESH_PROCESS_MARK'

export interface Leader {
  pid: number
  /** The leader's start time, or zero if it exited before the process table was read. */
  started: number
}

/**
 * A supervised program and its descendants, never matched by name. A process is a member if it is in the
 * leader's session, has the mark in its environment, is a member's child, or was a member at the last scan.
 */
export class ProcessTree {
  readonly #table: ProcessTable
  readonly #markEntry: string
  readonly #born: number
  #leader: Leader | undefined
  #startedByPid = new Map<number, number>()

  constructor(table: ProcessTable, mark: string, leader: Leader | undefined) {
    this.#table = table
    this.#markEntry = `${markVariable}=${mark}`
    this.#born = leader?.started ?? 0
    this.#leader = leader
  }

  async living(): Promise<RunningProcess[]> {
    const everyone = await this.#table()
    this.#forgetRecycledLeader(everyone)
    const candidates = everyone.filter(({ started }) => started >= this.#born)
    const members = new Set<RunningProcess>()
    for (const candidate of candidates) if (await this.#recognises(candidate)) members.add(candidate)
    // Iterating a set also visits what is added on the way, so this reaches every generation.
    for (const member of members) {
      for (const candidate of candidates) if (candidate.parent === member.pid) members.add(candidate)
    }
    this.#startedByPid = new Map([...members].map(({ pid, started }) => [pid, started]))
    return [...members]
  }

  async #recognises({ pid, group, started, hasVariable }: RunningProcess): Promise<boolean> {
    return (
      group === this.#leader?.pid || this.#startedByPid.get(pid) === started || hasVariable(this.#markEntry)
    )
  }

  /** The system reserves the leader's pid only while its session has members, and may reuse it after. */
  #forgetRecycledLeader(everyone: RunningProcess[]): void {
    const session = everyone.filter(({ group }) => group === this.#leader?.pid)
    const taken = session.some(({ pid, group, started }) => pid === group && started !== this.#born)
    if (taken || session.length === 0) this.#leader = undefined
  }
}
