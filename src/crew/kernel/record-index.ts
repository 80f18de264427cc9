import type { Archive } from '../../log/archive.ts'
import { type Entry, inLogOrder } from '../../log/entry.ts'
import { sortable, startingWith } from '../../log/store.ts'
import type { Table } from '../../log/table.ts'

/**
 * The two shapes that most views need. Both hold ids, never text, so erasing a record's text from the log leaves
 * none here; and both give records back in log order, so what is computed from them ignores the order of arrival.
 */
export class RecordIndex {
  readonly table: Table
  readonly archive: Archive
  /** Every record is filed, and those that do not count are left out as they are read. So a removal rebuilds nothing. */
  readonly counts: (entry: Entry) => boolean

  constructor(table: Table, archive: Archive, counts: RecordIndex['counts']) {
    this.counts = counts
    this.table = table
    this.archive = archive
  }

  /** A dossier holds the few records about one thing. */
  addToGroup(group: string, entry: Entry): void {
    const ids = this.table.get<string[]>(group) ?? []
    ids.push(entry.id)
    this.table.put(group, ids)
  }

  group(group: string): Entry[] {
    return this.entries(this.table.get<string[]>(group) ?? [])
  }

  unfilteredGroup(group: string): Entry[] {
    return this.#held(this.table.get<string[]>(group) ?? [])
  }

  entries(ids: string[]): Entry[] {
    return this.#held(ids).filter(this.counts)
  }

  #held(ids: string[]): Entry[] {
    return ids.flatMap((id) => this.archive.entry(id) ?? []).sort(inLogOrder)
  }

  /** A shelf holds any number of records, and is read from its newest end. */
  addToList(list: string, entry: Entry): void {
    this.table.put(
      `${list}/${sortable(entry.segment.clock)}${entry.segment.key}${sortable(entry.index)}`,
      entry.id,
    )
  }

  /** The latest ids on a shelf, oldest first. */
  async list(list: string, limit = Number.POSITIVE_INFINITY): Promise<string[]> {
    const rows = await this.table.scan<string>({ ...startingWith(`${list}/`), reverse: true, limit })
    return rows.map(([, id]) => id).reverse()
  }

  /** Shelves a record under all projects, and under its own or, if it has none, with the others that have none. */
  addToProjectList(list: string, project: string | undefined, entry: Entry): void {
    this.addToList(`${list}/all`, entry)
    this.addToList(`${list}/${project ?? 'none'}`, entry)
  }

  /** Records of no project belong to the listing of every project. */
  async projectList(list: string, { projects, limit }: Listing): Promise<Entry[]> {
    const parts = projects ? [...projects, 'none'] : ['all']
    const ids = await Promise.all(parts.map((part) => this.list(`${list}/${part}`, limit)))
    return this.entries(ids.flat()).slice(-(limit ?? Number.POSITIVE_INFINITY))
  }

  /** Keeps, of all the records filed in one slot, only the last in log order. */
  keepLatest(group: string, slot: string, entry: Entry): void {
    const slots = new Map(this.table.get<[string, string][]>(group))
    const rivalId = slots.get(slot)
    const rival = rivalId && this.archive.entry(rivalId)
    if (!rival || inLogOrder(rival, entry) < 0) this.table.put(group, [...slots.set(slot, entry.id)])
  }

  latest(group: string): Entry[] {
    return this.entries((this.table.get<[string, string][]>(group) ?? []).map(([, id]) => id))
  }
}

export interface Listing {
  /** The ids of one project: it has another before its first commit. */
  projects?: string[] | undefined
  limit?: number | undefined
}
