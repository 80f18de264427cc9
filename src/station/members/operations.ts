import { z } from 'zod'
import { limits } from '../../base/limits.ts'
import { isLoopback } from '../../mesh/address.ts'
import type { Core, WithStop } from '../kernel/core.ts'
import { durationMs } from '../kernel/inputs.ts'
import { call } from '../kernel/operation.ts'
import type { WithAdmissions } from './admissions.ts'

export const invite = call({
  who: 'operator',
  input: z.strictObject({
    admin: z.boolean().default(false),
    expiresMs: durationMs.default(limits.inviteMs),
  }),
  async run({ admissions, mesh }: Core & WithAdmissions, { admin, expiresMs }) {
    const expires = Date.now() + expiresMs
    return {
      invite: await admissions.invite(admin, expires),
      admin,
      expires: new Date(expires).toISOString(),
      /** Whether only a station on this machine can use the invite. */
      loopbackOnly: mesh.node.addresses.every(isLoopback),
    }
  },
})

export const stop = call({
  who: 'operator',
  input: z.strictObject({}),
  run(core: Core & WithStop) {
    setImmediate(core.stop)
    return { pid: process.pid }
  },
})

export * from './membership-operations.ts'
