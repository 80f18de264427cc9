/** A value to put, or undefined to delete the key. */
export type Row = readonly [key: string, value: Uint8Array | undefined]

export interface Range {
  gte: string
  lt: string
  reverse?: boolean
  limit?: number
}

/** An ordered key-value store. */
export interface Store {
  get(key: string): Uint8Array | undefined
  /** Writes all the rows atomically. With `sync`, they are on disk when the promise resolves. */
  write(rows: Iterable<Row>, options: { sync: boolean }): Promise<void>
  /** Yields rows in pages, because a promise for each would cost more than reading it. */
  scan(range: Range): AsyncIterable<[string, Uint8Array][]>
  /** Rewrites the files that hold these keys, which drops the values that they had before. */
  compact(first: string, last: string): Promise<void>
  clear(): Promise<void>
  close(): Promise<void>
}

export const startingWith = (prefix: string): Range => ({ gte: prefix, lt: `${prefix}\x7f` })

/** A whole number as a part of a key, so that keys sort as the numbers do. */
export const sortable = (number: number): string => number.toString(16).padStart(14, '0')

export async function scanAll(store: Store, range: Range): Promise<[string, Uint8Array][]> {
  const pages = []
  for await (const page of store.scan(range)) pages.push(page)
  return pages.flat()
}
