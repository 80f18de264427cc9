import type { Entry } from '../../log/entry.ts'
import type { RecordIndex } from './record-index.ts'

type Excluded = ReadonlyMap<number, number>

/** The records that have begun or ceased to count since the last call, for views that store derived state. */
export function* recounted({ table, archive }: RecordIndex, now: Excluded): Generator<Entry> {
  const before: Excluded = new Map(table.get<[number, number][]>('excluded'))
  table.put('excluded', [...now])
  for (const branch of new Set([...before.keys(), ...now.keys()])) {
    const end = (archive.forest.branches[branch]?.last ?? -1) + 1
    const cuts = [before.get(branch) ?? end, now.get(branch) ?? end]
    for (let position = Math.min(...cuts); position < Math.max(...cuts); position++)
      yield* archive.segmentAt({ branch, position })?.entries ?? []
  }
}
