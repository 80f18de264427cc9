import { z } from 'zod'
import { id } from '../kernel/inputs.ts'
import { call } from '../kernel/operation.ts'

/** How far an assignment's code or change, or a report, has got on its way to or from here. Null unless it is moving. */
export const transfer = call({
  who: 'anyone',
  /** A whole id, not a prefix. */
  input: z.strictObject({ id }),
  run({ crew, blobs }, input) {
    const assignment = crew.assignments.get(input.id)
    const cargo = [
      ['code', assignment?.pack],
      ['change', assignment?.change?.pack],
      ['report', assignment ? undefined : crew.reports.get(input.id)?.closed?.blob],
    ] as const
    for (const [what, blob] of cargo) {
      const movement = blob && blobs.store.traffic.of(blob.hash)
      if (movement)
        return { what, direction: movement.direction, doneBytes: movement.doneBytes, totalBytes: blob.bytes }
    }
    return null
  },
})
