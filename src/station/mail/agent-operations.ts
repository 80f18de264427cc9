import { z } from 'zod'
import { limits } from '../../base/limits.ts'
import { paragraphs } from '../../crew/kernel/quoting.ts'
import type { WithBranches } from '../assignments/branch-delivery.ts'
import { renderResult } from '../assignments/for-model.ts'
import { waitForAssignment } from '../assignments/wait.ts'
import type { Core } from '../kernel/core.ts'
import { findAssignment } from '../kernel/find-assignment.ts'
import type { WithGuests } from '../kernel/guests.ts'
import { id } from '../kernel/inputs.ts'
import { call } from '../kernel/operation.ts'
import type { WithRuns } from '../kernel/runs.ts'
import { renderMail } from './for-model.ts'
import type { WithMailboxes } from './mailbox-service.ts'

/** New mail as text for a model, leaving out what is already in the caller's current prompt. */
export const tellInbox = call({
  who: 'persona',
  internal: true,
  input: z.strictObject({}),
  async run(core: Core & WithGuests & WithMailboxes & WithRuns, _input, { actor }) {
    const { mailboxes, runs, guests } = core
    const mail = mailboxes.batch(actor)
    const told = await Promise.all(mail.map((entry) => renderMail(core, entry)))
    const feed = runs.runOf(actor.assignment)?.agent?.mailFeed
    if (feed) feed.noteGiven(mail)
    else mailboxes.markShown(actor, mail)
    guests.get(actor.name)?.noteRead(mail)
    return (
      paragraphs(...told, mailboxes.unshown(actor).length > 0 && 'There is more; call inbox again.') ||
      'No new mail.'
    )
  },
})

/**
 * Waits a short while for an assignment. A caller that gets the result this way is not woken for it again.
 */
export const tellOutcome = call({
  who: 'persona',
  internal: true,
  input: z.strictObject({ id }),
  async run(core: Core & WithBranches & WithMailboxes & WithRuns, input, caller) {
    await waitForAssignment(core, input.id, { signal: caller.signal, timeoutMs: limits.toolWaitMs })
    const assignment = await findAssignment(core, input.id)
    if (assignment.end) {
      core.mailboxes.shownTo(caller.actor).add(assignment.id)
      core.runs.runOf(caller.actor.assignment)?.agent?.mailFeed.noteResultGiven(assignment.id)
    }
    return renderResult(core, assignment)
  },
})
