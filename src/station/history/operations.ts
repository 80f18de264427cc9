import { z } from 'zod'
import { limits } from '../../base/limits.ts'
import { until } from '../../base/waiting.ts'
import { type Event, eventOf, isEvent } from '../../crew/history/events.ts'
import type { Crew } from '../../crew/kernel/crew.ts'
import type { Listing } from '../../crew/kernel/record-index.ts'
import type { Entry } from '../../log/entry.ts'
import { latestEntries } from '../../log/latest.ts'
import { listing } from '../kernel/inputs.ts'
import { type Caller, call, stream } from '../kernel/operation.ts'
import { listingAt } from '../projects/resolve.ts'

/** The crew's paper trail, oldest first. */
export const history = call({
  who: 'anyone',
  input: z.strictObject(listing),
  async run(core, input, caller) {
    const { crew } = core
    const { projects, limit = Number.POSITIVE_INFINITY } = await listingAt(core, input, caller)
    const entries = await latestEntries(crew.archive, limit, (entry) => isEvent(crew, entry, projects))
    return entries.flatMap((entry) => eventOf(crew, entry))
  },
})

/** The latest `limit` events, if any are asked for, then each new one as it arrives. */
export const followHistory = stream({
  who: 'anyone',
  input: z.strictObject(listing),
  // `pages` is not a generator, so that the log position is taken at the call and not at the first read.
  pages: (core, input, caller) =>
    eventsAfter(core.crew, core.crew.archive.sequence, () => listingAt(core, input, caller), caller),
})

async function* eventsAfter(crew: Crew, start: number, scope: () => Promise<Listing>, { signal }: Caller) {
  const { projects, limit } = await scope()
  const eventsIn = (entries: Entry[]) =>
    entries.filter((entry) => isEvent(crew, entry, projects)).flatMap((entry) => eventOf(crew, entry))
  let sequence = start
  if (limit) {
    sequence = crew.archive.sequence
    yield eventsIn(await latestEntries(crew.archive, limit, (entry) => isEvent(crew, entry, projects)))
  }
  while (true) {
    await until(() => crew.archive.sequence > sequence, [[crew, 'changed']], { signal })
    const events: Event[] = []
    for await (const run of crew.archive.runsAfter(sequence)) {
      // A run reaches the disk just before the views apply it, so the loop stops where the views are.
      if (run.sequence > crew.archive.sequence || events.length >= limits.pageItems) break
      sequence = run.sequence
      for (const segment of run.segments) events.push(...eventsIn(segment.entries))
    }
    if (events.length > 0) yield events
  }
}
