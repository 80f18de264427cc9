import type { Archive } from '../../log/archive.ts'
import { type Entry, inLogOrder } from '../../log/entry.ts'
import { sortable, startingWith } from '../../log/store.ts'
import type { Table } from '../../log/table.ts'

/**
 * Indexes records for the views, in groups and ordered lists. Both hold ids and never text, so erasing a
 * record's text from the log leaves no copy here. Both return records in log order, so the views do not
 * depend on the order of arrival.
 */
export class RecordIndex {
  readonly table: Table
  readonly archive: Archive
  /**
   * Whether a record counts. Every record is indexed, and those that do not count are left out on reading, so
   * removing a station needs no rebuild.
   */
  readonly counts: (entry: Entry) => boolean

  constructor(table: Table, archive: Archive, counts: RecordIndex['counts']) {
    this.counts = counts
    this.table = table
    this.archive = archive
  }

  /** A group holds the few records about one thing, in a single row. */
  addToGroup(group: string, entry: Entry): void {
    const ids = this.table.get<string[]>(group) ?? []
    ids.push(entry.id)
    this.table.put(group, ids)
  }

  group(group: string): Entry[] {
    return this.entries(this.table.get<string[]>(group) ?? [])
  }

  /** Includes the records that do not count. */
  unfilteredGroup(group: string): Entry[] {
    return this.#held(this.table.get<string[]>(group) ?? [])
  }

  entries(ids: string[]): Entry[] {
    return this.#held(ids).filter(this.counts)
  }

  #held(ids: string[]): Entry[] {
    return ids.flatMap((id) => this.archive.entry(id) ?? []).sort(inLogOrder)
  }

  /** An ordered list holds any number of records, one to a row, and is read from its newest end. */
  addToList(list: string, entry: Entry): void {
    this.table.put(
      `${list}/${sortable(entry.segment.clock)}${entry.segment.key}${sortable(entry.index)}`,
      entry.id,
    )
  }

  /** The latest ids in an ordered list, oldest first. */
  async list(list: string, limit = Number.POSITIVE_INFINITY): Promise<string[]> {
    const rows = await this.table.scan<string>({ ...startingWith(`${list}/`), reverse: true, limit })
    return rows.map(([, id]) => id).reverse()
  }

  /** Adds a record to two ordered lists: one for all projects, and one for its own project or for "none". */
  addToProjectList(list: string, project: string | undefined, entry: Entry): void {
    this.addToList(`${list}/all`, entry)
    this.addToList(`${list}/${project ?? 'none'}`, entry)
  }

  /**
   * The latest records of a project, oldest first. Records with no project are listed under every project.
   */
  async projectList(list: string, { projects, limit }: Listing): Promise<Entry[]> {
    const parts = projects ? [...projects, 'none'] : ['all']
    const ids = await Promise.all(parts.map((part) => this.list(`${list}/${part}`, limit)))
    return this.entries(ids.flat()).slice(-(limit ?? Number.POSITIVE_INFINITY))
  }

  /** Puts a record in one slot of a group. Each slot keeps only the record that is last in log order. */
  keepLatest(group: string, slot: string, entry: Entry): void {
    const slots = new Map(this.table.get<[string, string][]>(group))
    const currentId = slots.get(slot)
    const current = currentId && this.archive.entry(currentId)
    if (!current || inLogOrder(current, entry) < 0) this.table.put(group, [...slots.set(slot, entry.id)])
  }

  latest(group: string): Entry[] {
    return this.entries((this.table.get<[string, string][]>(group) ?? []).map(([, id]) => id))
  }
}

export interface Listing {
  /** The ids of one project. It can have two, because its id changes with its first commit. */
  projects?: string[] | undefined
  limit?: number | undefined
}
