import { z } from 'zod'
import { limits } from '../../base/limits.ts'
import { until } from '../../base/waiting.ts'
import { eventOf, isEvent } from '../../crew/history.ts'
import { latestEntries } from '../../log/latest.ts'
import { listing } from './inputs.ts'
import { call, stream } from './operation.ts'
import { listingAt } from './projects.ts'

/** The crew's paper trail, oldest first. */
export const history = call({
  who: 'anyone',
  input: z.strictObject(listing),
  async run(station, input, caller) {
    const { crew } = station
    const { project, limit = Number.POSITIVE_INFINITY } = await listingAt(station, input, caller)
    const entries = await latestEntries(crew.archive, limit, (entry) => isEvent(crew, entry, project))
    return entries.flatMap((entry) => eventOf(crew, entry))
  },
})

/** The latest `limit` events, if any are asked for, then each new one as it arrives. */
export const followHistory = stream({
  who: 'anyone',
  input: z.strictObject(listing),
  async *pages(station, input, caller) {
    const { crew } = station
    const { project, limit } = await listingAt(station, input, caller)
    let { sequence } = crew.archive
    if (limit) {
      const earlier = await latestEntries(crew.archive, limit, (entry) => isEvent(crew, entry, project))
      yield earlier.flatMap((entry) => eventOf(crew, entry))
    }
    while (true) {
      await until(() => crew.archive.sequence > sequence, [[crew, 'changed']], caller)
      const events = []
      for await (const run of crew.archive.runsAfter(sequence)) {
        // A run is on disk a moment before the views have it.
        if (run.sequence > crew.archive.sequence || events.length >= limits.pageItems) break
        sequence = run.sequence
        const entries = run.segments
          .flatMap((segment) => segment.entries)
          .filter((entry) => isEvent(crew, entry, project))
        for (const entry of entries) events.push(...eventOf(crew, entry))
      }
      if (events.length > 0) yield events
    }
  },
})
