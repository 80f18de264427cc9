import { z } from 'zod'
import { CrewError } from '../../base/errors.ts'
import { limits } from '../../base/limits.ts'
import { kinds } from '../../crew/kernel/kinds.ts'
import { ambiguousName } from '../../crew/kernel/names.ts'
import type { Core } from '../kernel/core.ts'
import { id } from '../kernel/inputs.ts'
import { call } from '../kernel/operation.ts'
import type { WithKeepTime } from '../kernel/settings.ts'
import { write } from '../kernel/write.ts'
import type { WithGcService } from './gc-service.ts'
import type { WithRedactionService } from './redaction-service.ts'

/** Erases a record's text on every station, along with a report's content or all versions of a memory. */
export const redact = call({
  who: 'anyone',
  input: z.strictObject({ id }),
  async run({ crew, log, redactionService, mesh }: Core & WithRedactionService, input, { actor, signal }) {
    // The archive is searched directly, because records that do not count are still stored and can be
    // redacted.
    const [entry, ...others] =
      /^[0-9a-f]{1,40}$/i.test(input.id) && input.id.length >= limits.idPrefixLength
        ? await crew.archive.find(input.id.toLowerCase())
        : []
    if (!entry) throw new CrewError('unknown-id', `No record has the id "${input.id}".`)
    if (others.length > 0)
      throw ambiguousName(
        input.id,
        [entry, ...others].map((one) => one.id),
      )
    const report = crew.reports.get(entry.id)
    if (report && !report.closed && crew.roster.has(entry.station))
      throw new CrewError('not-ended', 'That report is still being written.')
    if (entry.record.bodyHash.length === 0) throw new CrewError('usage', 'That record has no text.')
    const [memory] = kinds.memory.among([entry])
    const targets = [
      ...new Set(
        [entry, ...(memory ? crew.memory.history(memory).map((version) => version.entry) : [])].map(
          (one) => one.id,
        ),
      ),
    ]
    if (
      !targets.every((target) => crew.redactions.mayRedact({ station: crew.self, actor: actor.name }, target))
    )
      throw new CrewError(
        'forbidden',
        `Only its author${targets.length > 1 ? ', if nobody else has edited it,' : ` (${crew.roster.authorOf(entry)})`} or an admin can redact that.`,
      )

    await Promise.all(
      targets
        .filter((target) => !crew.redactions.has(target))
        .map((record) => write(log, actor, kinds.redaction, { record })),
    )
    await redactionService.waitUntilErased(targets, signal)
    return {
      id: entry.id,
      records: targets.length,
      /** The members that are offline. Each erases the text when it next reaches another member. */
      offline: crew.roster.members.filter((member) => !mesh.isOnline(member.id)).map(({ name }) => name),
    }
  },
})

/** Runs garbage collection now. The station also runs it every few hours. */
export const gc = call({
  who: 'operator',
  input: z.strictObject({ olderThanMs: z.int().min(0).optional() }),
  run: ({ gcService, keepMs }: Core & WithGcService & WithKeepTime, { olderThanMs = keepMs }) =>
    gcService.collect(olderThanMs),
})
