import { z } from 'zod'
import { limits } from '../../base/limits.ts'
import type { Source } from '../../base/waiting.ts'
import { nextEvent, until } from '../../base/waiting.ts'
import type { Core } from '../kernel/core.ts'
import { call, stream } from '../kernel/operation.ts'
import type { WithMailboxes } from '../mail/mailbox-service.ts'
import type { WithReplication } from '../members/dependencies.ts'
import type { PersonaDeps } from '../personas/definitions.ts'
import { overviewOf } from './overview.ts'
import { statusOf } from './status.ts'

/** The state of the whole crew, in every project: now, and again whenever it changes. */
export const followOverview = stream({
  who: 'operator',
  input: z.strictObject({}),
  async *pages(core: PersonaDeps & WithMailboxes & WithReplication, _input, caller) {
    const { crew, mesh, log } = core
    const { signal } = caller
    const sources: Source[] = [
      [crew, 'changed'],
      [log, 'failed'],
      [core.health, 'changed'],
      ...['presence', 'relinked', 'twin', 'dismissed'].map((event): Source => [mesh, event]),
    ]
    let isStale = true
    const markStale = () => {
      isStale = true
    }
    // The listeners stay for the stream's whole life, so that no change is missed while the reader is busy.
    for (const [emitter, event] of sources) emitter.on(event, markStale)
    try {
      for (let shown = ''; ; await nextEvent([], { signal, timeoutMs: limits.overviewGapMs })) {
        await until(() => isStale, sources, { signal })
        isStale = false
        const overview = await overviewOf(core, caller)
        const text = JSON.stringify(overview)
        if (text !== shown) yield [overview]
        shown = text
      }
    } finally {
      for (const [emitter, event] of sources) emitter.off(event, markStale)
    }
  },
})

export const status = call({
  who: 'anyone',
  input: z.strictObject({}),
  run: (core: Core & WithReplication) => statusOf(core),
})
