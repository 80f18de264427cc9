import { z } from 'zod'
import { limits } from '../../base/limits.ts'
import { release } from '../../base/release.ts'
import { formatEndpoint, isLoopback } from '../../mesh/address.ts'
import { durationMs } from './inputs.ts'
import { call } from './operation.ts'

export const status = call({
  who: 'anyone',
  input: z.strictObject({}),
  run({ crew, log, mesh, home }) {
    const { roster, self } = crew
    return {
      crew: roster.crewName,
      crewId: log.crew,
      station: roster.nameOf(self),
      stationId: self,
      home,
      listen: formatEndpoint(mesh.node.endpoint),
      pid: process.pid,
      release,
      records: log.archive.forest.records,
      digest: log.archive.forest.digest,
      /** Why the station is refusing writes, if it is. */
      problem: log.problem ?? null,
      stations: roster.members.map(({ id, name, admin }) => ({
        name,
        online: mesh.isOnline(id),
        id,
        admin,
        release: id === self ? release : (mesh.linkTo(id)?.hello.release ?? null),
        /** Why the last attempt to reach it failed. */
        problem: mesh.problemWith(id) ?? null,
      })),
    }
  },
})

export const invite = call({
  who: 'operator',
  input: z.strictObject({
    admin: z.boolean().default(false),
    expiresMs: durationMs.default(limits.inviteMs),
  }),
  async run({ admissions, mesh }, { admin, expiresMs }) {
    const expires = Date.now() + expiresMs
    return {
      invite: await admissions.invite(admin, expires),
      admin,
      expires: new Date(expires).toISOString(),
      /** Only a station on this machine can use it. */
      loopbackOnly: mesh.node.addresses.every(isLoopback),
    }
  },
})

export const stop = call({
  who: 'operator',
  input: z.strictObject({}),
  run(station) {
    setImmediate(station.stop)
    return { pid: process.pid }
  },
})
