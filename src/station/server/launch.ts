import { z } from 'zod'
import { limits } from '../../base/limits.ts'
import { name, oneLine } from '../kernel/inputs.ts'
import type { LaunchProgress } from '../members/enrolment.ts'

const common = { home: z.string(), listen: z.string().optional(), announce: z.array(z.string()).optional() }

/** What a station process is asked to do. It comes over a private channel, since an invite is a secret. */
export const launchShape = z.discriminatedUnion('as', [
  z.strictObject({ as: z.literal('start'), ...common }),
  z.strictObject({
    as: z.literal('init'),
    ...common,
    station: name.optional(),
    crew: oneLine(limits.nameLength).optional(),
  }),
  z.strictObject({ as: z.literal('join'), ...common, station: name.optional(), invite: z.string() }),
])

export type Launch = z.input<typeof launchShape>

export interface Launched {
  crew: string
  station: string
  listen: string
  pid: number
  /** Only `init` returns the recovery key, and it is never shown again. */
  recoveryKey?: string
}

export type LaunchReply =
  { progress: LaunchProgress } | { launched: Launched } | { error: { code: string; message: string } }
