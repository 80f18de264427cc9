import { z } from 'zod'
import { CrewError } from '../../base/errors.ts'
import { limits } from '../../base/limits.ts'
import type { Assignment } from '../../crew/assignments/assignment.ts'
import { isPlan, workflowAt } from '../../crew/workflow/workflow.ts'
import type { WithBranches } from '../assignments/branch-delivery.ts'
import type { Core } from '../kernel/core.ts'
import { findAssignment } from '../kernel/find-assignment.ts'
import { id, place } from '../kernel/inputs.ts'
import { call, stream } from '../kernel/operation.ts'
import { requireCheckout } from '../projects/resolve.ts'

/**
 * The changes of an assignment and of those that it follows up. Leaves out the last earlier assignment for
 * which `isKnown` is true, and all before it.
 */
async function changesUpTo(
  core: Core & WithBranches,
  assignment: Assignment,
  isKnown: (earlier: Assignment) => boolean,
) {
  const followUps = core.crew.assignments.followUpChain(assignment)
  const rest = followUps.slice(followUps.findLastIndex((one) => one !== assignment && isKnown(one)) + 1)
  const last = assignment.end ? rest.findLast(({ change }) => change) : assignment
  return last && { ...(await core.branches.fetch(last)), since: rest[0]?.code?.snapshot }
}

/** The changes on a workflow's branch. Undefined if the id is not a workflow's. */
async function changesOnBranch(core: Core, typed: string) {
  const [entry, other] = await core.crew.lookUp(typed)
  const workflow = entry && !other ? workflowAt(core.crew, entry.id) : undefined
  if (!workflow) return undefined
  const { project, start } = workflow.facts
  const change = isPlan(workflow) ? workflow.head : workflow.final?.snapshot
  const { id, station: home } = workflow.history.entry
  if (!project || !change || change === start)
    throw new CrewError('no-changes', 'It has changed nothing so far.')
  if (home !== core.crew.self)
    throw new CrewError('not-here', `Its code is on ${core.crew.roster.nameOf(home)}. Run this there.`)
  const snapshot = { ...change, commit: change.base }
  return { id, code: { project, snapshot }, change, since: isPlan(workflow) ? start : undefined }
}

/** A patch of what a persona, a task or a plan changed. Empty if it changed nothing. */
export const diff = stream({
  who: 'anyone',
  input: z.strictObject({ id }),
  async *pages(core: Core & WithBranches, input): AsyncGenerator<Uint8Array, void, number> {
    const changes =
      (await changesOnBranch(core, input.id)) ??
      (await changesUpTo(core, await findAssignment(core, input.id), () => false))
    if (!changes) return
    const { code, change, since } = changes
    const patch = await core.code.diff(code.project, code.snapshot, change, since)
    for (let start = 0; start < patch.length; start += limits.reportChunkBytes) {
      yield patch.subarray(start, start + limits.reportChunkBytes)
    }
  },
})

export const apply = call({
  who: 'operator',
  input: z.strictObject({ ...place, id }),
  async run(core: Core & WithBranches, input, caller) {
    const { localStore } = core
    const merged = await changesOnBranch(core, input.id)
    if (merged && !merged.since)
      throw new CrewError('usage', 'That is a task. Merge it with `crewmesh task ship`.')
    const { id } = merged ?? (await findAssignment(core, input.id))
    const checkout = await requireCheckout(core, input, caller)
    const isApplied = (earlier: Assignment) => localStore.get('applied', earlier.id) === checkout.root
    const changes = merged ?? (await changesUpTo(core, await findAssignment(core, id), isApplied))
    if (!changes) return { id, files: [] }
    const { code, change, since } = changes
    // A project's id changes with its first commit, so the checkout that the code came from is accepted too.
    if (checkout.project.id !== code.project.id && checkout.root !== localStore.get('checkout', id)?.root) {
      throw new CrewError(
        'other-project',
        `Those changes are to ${code.project.name}, and this is another project.`,
      )
    }
    const applied = await core.code.apply(checkout, code.snapshot, change, since)
    await localStore.put('applied', id, checkout.root)
    return { id, ...applied }
  },
})
