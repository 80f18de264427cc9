import { limits } from '../../base/limits.ts'
import { release } from '../../base/release.ts'
import { maskCredentials } from '../../crew/kernel/masking.ts'
import { endpointIn, formatEndpoint } from '../../mesh/address.ts'
import type { Core } from '../kernel/core.ts'
import type { WithReplication } from '../members/dependencies.ts'
import { isLogIncomplete } from '../members/rejoin-file.ts'

const twoCopies = 'Two copies of its home are running. Stop one, and run `crewmesh rekey` on the other.'

/** The root cause, if this station cannot do its work. */
function problemOf(core: Core & WithReplication): string | undefined {
  const { log, crew, mesh, readiness } = core
  const { roster, self } = crew
  const [dismisser] = mesh.dismissers
  if (log.problem) return log.problem
  if (core.health.viewsFailure) return core.health.viewsFailure.message
  if (roster.isOut(self)) return 'This station is no longer in the crew.'
  if (dismisser) return `${roster.nameOf(dismisser)} says that this station has been removed from the crew.`
  if (mesh.hasTwin || readiness.hasSeenCopy) return `This station takes on no work. ${twoCopies}`
  return isLogIncomplete(core)
    ? 'Its log was damaged or lost, and is refilled once a member is online.'
    : undefined
}

export function statusOf(core: Core & WithReplication) {
  const { crew, log, mesh, home } = core
  const { roster, self } = crew
  return {
    crew: roster.crewName,
    crewId: log.crew,
    station: roster.nameOf(self),
    stationId: self,
    home,
    listen: formatEndpoint(mesh.node.endpoint),
    /** The addresses that other stations are told to dial. */
    addresses: mesh.node.addresses.map((address) => formatEndpoint(endpointIn(address))),
    pid: process.pid,
    release,
    records: log.archive.forest.records,
    digest: log.archive.forest.digest,
    problem: problemOf(core) ?? null,
    /** Background work that keeps failing, oldest first. The station goes on trying it. */
    failing: core.health.failures
      .slice(0, limits.listedFailures)
      .map((failure) => ({ ...failure, error: maskCredentials(failure.error) })),
    stations: roster.members.map(({ id, name, admin }) => {
      const link = id === self ? undefined : mesh.linkTo(id)
      const skewMs = Math.round(link?.skewMs ?? 0)
      return {
        name,
        online: mesh.isOnline(id),
        id,
        admin,
        release: id === self ? release : (link?.hello.release ?? null),
        route: link ? (link.isRelayed ? ('relayed' as const) : ('direct' as const)) : null,
        roundTripMs: link?.roundTripMs === undefined ? null : Math.round(link.roundTripMs * 10) / 10,
        /** How far its clock is ahead of this one, if that is notable. */
        skewMs: Math.abs(skewMs) > limits.notableSkewMs ? skewMs : null,
        /** Why the last attempt to reach it failed, or what else is wrong with it. */
        problem: mesh.isDoubled(id) ? twoCopies : (mesh.problemWith(id) ?? null),
      }
    }),
    /** Stations that were removed, have left, or are a member's old keys. */
    former: roster.everyone.filter(({ departure }) => departure).map(({ name }) => name),
  }
}
