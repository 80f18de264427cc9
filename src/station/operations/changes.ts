import { z } from 'zod'
import { CrewError } from '../../base/errors.ts'
import { limits } from '../../base/limits.ts'
import type { Assignment } from '../../crew/assignment.ts'
import type { Station } from '../station.ts'
import { findAssignment } from './assignment-view.ts'
import { id, place } from './inputs.ts'
import { call, stream } from './operation.ts'
import { requireCheckout } from './projects.ts'

/** The work of an assignment and of those that it follows up, from after the last that `isKnown`. */
async function workUpTo(station: Station, assignment: Assignment, isKnown: (earlier: Assignment) => boolean) {
  const line = station.crew.assignments.line(assignment)
  const rest = line.slice(line.findLastIndex((one) => one !== assignment && isKnown(one)) + 1)
  const last = assignment.end ? rest.findLast(({ change }) => change) : assignment
  return last && { ...(await station.landings.fetch(last)), since: rest[0]?.code?.snapshot }
}

/** A patch of what the persona changed. Empty if it changed nothing. */
export const diff = stream({
  who: 'anyone',
  input: z.strictObject({ id }),
  async *pages(station, input): AsyncGenerator<Uint8Array, void, number> {
    const work = await workUpTo(station, await findAssignment(station, input.id), () => false)
    if (!work) return
    const { code, change, since } = work
    const patch = await station.code.diff(code.project, code.snapshot, change, since)
    for (let start = 0; start < patch.length; start += limits.reportChunkBytes) {
      yield patch.subarray(start, start + limits.reportChunkBytes)
    }
  },
})

export const apply = call({
  who: 'operator',
  input: z.strictObject({ ...place, id }),
  async run(station, input, caller) {
    const { notes } = station
    const assignment = await findAssignment(station, input.id)
    const checkout = await requireCheckout(station, input, caller)
    const work = await workUpTo(
      station,
      assignment,
      (earlier) => notes.get('applied', earlier.id) === checkout.root,
    )
    if (!work) return { id: assignment.id, files: [] }
    const { code, change, since } = work
    // A repository's id changes with its first commit, so the folder it was summoned from counts too.
    if (
      checkout.project.id !== code.project.id &&
      checkout.root !== notes.get('checkout', assignment.id)?.root
    ) {
      throw new CrewError(
        'other-project',
        `Those changes are to ${code.project.name}, and this is another project.`,
      )
    }
    const applied = await station.code.apply(checkout, code.snapshot, change, since)
    await notes.put('applied', assignment.id, checkout.root)
    return { id: assignment.id, ...applied }
  },
})
