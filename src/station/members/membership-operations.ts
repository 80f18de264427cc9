import { randomBytes } from 'node:crypto'
import writeFileAtomic from 'write-file-atomic'
import { z } from 'zod'
import { CrewError } from '../../base/errors.ts'
import { limits } from '../../base/limits.ts'
import { until } from '../../base/waiting.ts'
import type { Crew } from '../../crew/kernel/crew.ts'
import { kinds, theOperator } from '../../crew/kernel/kinds.ts'
import { operator } from '../../crew/kernel/names.ts'
import { noInvite, signAdmission, signRemoval } from '../../crew/members/credentials.ts'
import { type Member, outranks } from '../../crew/members/membership.ts'
import { type Identity, identityFromSeed } from '../../log/identity.ts'
import type { Core } from '../kernel/core.ts'
import { anyText, id, name } from '../kernel/inputs.ts'
import { call } from '../kernel/operation.ts'
import { write } from '../kernel/write.ts'
import type { WithIdentity, WithReplication } from './dependencies.ts'
import { isLogIncomplete } from './rejoin-file.ts'

const noSignature = new Uint8Array()

function ownMember({ roster, self }: Crew): Member {
  const own = roster.member(self)
  if (own) return own
  throw new CrewError('removed', 'This station is no longer in the crew.')
}

function recoveryKeyIn({ roster }: Crew, typed: string): Identity {
  const seed = /^(?:crewmesh-recovery-)?([0-9a-f]{64})$/i.exec(typed.replace(/\s/g, ''))?.[1]
  const key = seed ? identityFromSeed(Buffer.from(seed, 'hex')) : undefined
  if (key?.station === roster.recoveryKey) return key
  throw new CrewError(
    'bad-key',
    "That is not this crew's recovery key. It was shown once, by `crewmesh init`.",
  )
}

/**
 * The heads at which a removal cuts a station's log. By default everything that counts now is kept. With
 * `from`, only the segments before that record's segment are kept.
 */
async function headsToKeep({ crew }: Core, station: string, from: string | undefined): Promise<string[]> {
  if (from === undefined) {
    const departure = crew.roster.departureOf(station)
    if (!departure) return crew.archive.forest.heads(station)
    return departure.station === station
      ? [departure.segment.hash]
      : (kinds.removal.of(departure)?.heads ?? [])
  }
  const [first, other] =
    from.length >= limits.idPrefixLength
      ? (await crew.archive.find(from.toLowerCase())).filter(
          (entry) => entry.station === station && crew.roster.counts(entry),
        )
      : []
  if (!first || other)
    throw new CrewError(
      'unknown-id',
      `"${from}" is not the id of one record of that station. See \`crewmesh history --json\`.`,
    )
  if (first.segment.hash === crew.roster.crewId)
    throw new CrewError('usage', "The crew's founding cannot be discarded.")
  return first.segment.parents
}

/** Removes a station. Its records that this station already holds still count, and no others ever will. */
export const stationRemove = call({
  who: 'operator',
  input: z.strictObject({
    name,
    reason: anyText.default(''),
    /** The id of one of the station's records. That record and all later ones are discarded too. */
    from: id.optional(),
    /** The recovery key outranks every admin. Using it also makes this station an admin. */
    recoveryKey: z.string().optional(),
  }),
  async run(core, input) {
    const { crew, log } = core
    const { roster, self } = crew
    const recovery = input.recoveryKey === undefined ? undefined : recoveryKeyIn(crew, input.recoveryKey)
    const target = roster.named(input.name, recovery || input.from ? roster.everyone : roster.members)
    if (target.id === self) throw new CrewError('usage', 'That is this station. Use `crewmesh leave`.')
    if (!recovery && !outranks(ownMember(crew), target)) {
      const able = roster.members.filter((member) => outranks(member, target)).map((member) => member.name)
      throw new CrewError(
        'not-admin',
        `This station does not outrank ${target.name}. ${able.length > 0 ? `Run this on ${able.join(' or ')}, or add` : 'Add'} --recovery-key.`,
      )
    }
    const cut = { station: target.id, heads: await headsToKeep(core, target.id, input.from) }
    const before = roster.members
    const grant = { station: self, name: roster.nameOf(self), admin: true, invite: noInvite }
    const removal = recovery ? signRemoval(log.crew, recovery, cut) : { ...cut, signature: noSignature }
    // Both writes start before either is awaited, so that they share a segment and no station gets only one.
    await Promise.all([
      recovery && write(log, theOperator, kinds.admission, signAdmission(log.crew, recovery, grant)),
      write(log, theOperator, kinds.removal, removal, { text: input.reason }),
    ])
    const namesOf = (members: Member[]) => members.map((member) => roster.nameOf(member.id))
    return {
      name: target.name,
      /** Stations that the removed one admitted, and that remain members. */
      admitted: namesOf(
        roster.members.filter(({ credentials }) =>
          target.keys.includes(credentials.findLast(({ successor }) => !successor)?.by ?? ''),
        ),
      ),
      /** Stations that are no longer members, because their admissions were discarded. */
      alsoOut: before
        .filter((member) => member.id !== target.id && !roster.has(member.id))
        .map((member) => member.name),
    }
  },
})

export const stationPromote = call({
  who: 'operator',
  input: z.strictObject({ name }),
  async run({ crew, log, identity }: Core & WithIdentity, input) {
    const target = crew.roster.named(input.name)
    if (!ownMember(crew).admin) throw new CrewError('not-admin', 'Only an admin can make another.')
    if (!target.admin)
      await write(
        log,
        theOperator,
        kinds.admission,
        signAdmission(log.crew, identity, {
          station: target.id,
          name: target.name,
          admin: true,
          invite: noInvite,
        }),
      )
    return { name: target.name }
  },
})

/**
 * Refuses while this station has open work or unread mail. Leaving and changing the key both end its
 * assignments, and cut it off from mail that is addressed to its key.
 */
function requireIdle({ crew }: Core, what: string): void {
  const busy = crew.assignments.open.filter(
    ({ host, summoner }) => host === crew.self || summoner === crew.self,
  )
  const losses = [
    busy.length > 0 && `${busy.length} open assignments`,
    crew.workflows.driven.pending.size > 0 && `${crew.workflows.driven.pending.size} open tasks or plans`,
    crew.mail.oldestUnread(operator, 1, () => true).length > 0 && 'unread mail',
  ].filter(Boolean)
  if (losses.length > 0)
    throw new CrewError(
      'busy',
      `This station has ${losses.join(' and ')}. See to that before you ${what}, or add --force.`,
    )
}

/**
 * Refuses until this station has synced with a member. When a key is given up, any of its records that this
 * station lacks stop counting, and a home restored from a backup may lack some.
 */
async function requireSynced(core: Core & WithReplication, what: string): Promise<void> {
  const { crew, mesh, replicator, readiness } = core
  const isAlone = crew.roster.members.length === 1 && !isLogIncomplete(core)
  await until(
    () => readiness.hasOwnHistory || mesh.links.length === 0,
    [
      [replicator, 'caughtUp'],
      [mesh, 'presence'],
    ],
    { timeoutMs: limits.lifecycleMs },
  )
  if (!isAlone && !readiness.hasOwnHistory)
    throw new CrewError(
      'unreachable',
      `If this home was restored from a backup, what it wrote since would be discarded. Wait until another member is online before you ${what}, or add --force.`,
    )
}

const force = z.boolean().default(false)

/**
 * Leaves the crew. `isKnown` is true once a member has confirmed the departure, or if no member is left.
 * Until then the station should keep running.
 */
export const leave = call({
  who: 'operator',
  input: z.strictObject({ force }),
  async run(core: Core & WithReplication, input, { signal }) {
    const { crew, log, mesh } = core
    if (crew.roster.has(crew.self)) {
      const others = crew.roster.members.filter((member) => member.id !== crew.self)
      if (!input.force && others.length > 0 && !others.some(({ admin }) => admin))
        throw new CrewError(
          'busy',
          'This is the last admin. Make another with `crewmesh station promote NAME`, or add --force.',
        )
      if (!input.force) {
        requireIdle(core, 'leave')
        await requireSynced(core, 'leave')
      }
      await write(log, theOperator, kinds.removal, { station: crew.self, heads: [], signature: noSignature })
    }
    const isKnown = () => mesh.dismissers.size > 0 || crew.roster.members.length === 0
    await until(
      () => isKnown() || mesh.links.length === 0,
      [
        [mesh, 'dismissed'],
        [mesh, 'presence'],
      ],
      { signal, timeoutMs: limits.lifecycleMs },
    )
    return { isKnown: isKnown() }
  },
})

/** Writes a new key beside the current one. `finishRekey` switches to it at the next start. */
export const rekeyPrepare = call({
  who: 'operator',
  internal: true,
  input: z.strictObject({ force }),
  async run(core: Core & WithReplication, input) {
    ownMember(core.crew)
    if (!input.force) {
      requireIdle(core, 'change its key')
      await requireSynced(core, 'change the key')
    }
    await writeFileAtomic(core.layout.nextKey, `${randomBytes(32).toString('hex')}\n`, { mode: 0o600 })
    return {}
  },
})
