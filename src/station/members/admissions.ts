import { randomBytes } from 'node:crypto'
import pLimit from 'p-limit'
import { sha256 } from '../../base/bytes.ts'
import { CrewError } from '../../base/errors.ts'
import type { JoinRequest, Welcome } from '../../base/generated/wire.ts'
import { kinds, theOperator } from '../../crew/kernel/kinds.ts'
import { namePattern, nameRule } from '../../crew/kernel/names.ts'
import { signAdmission } from '../../crew/members/credentials.ts'
import { formatInvite } from '../../mesh/invite.ts'
import type { Core } from '../kernel/core.ts'
import { write } from '../kernel/write.ts'
import type { WithIdentity } from './dependencies.ts'

const askAgain = 'Ask for a new one from `crewmesh invite`.'

/** The inviting side of a join. */
export class Admissions {
  readonly #core: Core & WithIdentity
  /** Admissions run one at a time, so that an invite or a name cannot go to two stations. */
  readonly #lock = pLimit(1)

  constructor(core: Core & WithIdentity) {
    this.#core = core
  }

  async invite(admin: boolean, expires: number): Promise<string> {
    const { crew, log, mesh, localStore } = this.#core
    if (!crew.roster.member(crew.self)?.admin) {
      const admins = crew.roster.members.filter((member) => member.admin).map(({ name }) => name)
      throw new CrewError('not-admin', `Only an admin can invite. Run this on ${admins.join(' or ')}.`)
    }
    const secret = randomBytes(16)
    await localStore.put('invite', sha256(secret), { admin, expires, by: crew.self })
    return formatInvite({ crew: log.crew, station: crew.self, secret, addresses: mesh.node.addresses })
  }

  admit(station: string, request: JoinRequest): Promise<Welcome> {
    return this.#lock(async () => {
      const { crew, log } = this.#core
      // A member whose join was cut off may finish it, whatever has become of its invite since.
      if (!crew.roster.has(station)) await this.#record(station, request)
      const founding = log.archive.segment(log.crew)?.bytes ?? new Uint8Array()
      return { founding, credentials: crew.roster.member(station)?.credentials ?? [] }
    })
  }

  async #record(station: string, request: JoinRequest): Promise<void> {
    const { crew, log, identity, localStore } = this.#core
    if (crew.roster.isOut(station))
      throw new CrewError('removed', 'That station was removed from this crew. Join from a new --home.')
    if (!crew.roster.member(crew.self)?.admin)
      throw new CrewError(
        'bad-invite',
        `The inviting station is no longer an admin of this crew. ${askAgain}`,
      )
    const id = sha256(request.secret)
    const invite = localStore.get('invite', id)
    if (invite?.by !== crew.self)
      throw new CrewError('bad-invite', `The inviting station does not know this invite. ${askAgain}`)
    // Use is checked in the log, because the local store may have been restored from an older backup.
    if (crew.roster.hasUsed(id)) {
      throw new CrewError('invite-used', `This invite has already been used. ${askAgain}`)
    }
    if (Date.now() > invite.expires) {
      throw new CrewError(
        'invite-expired',
        `This invite expired at ${new Date(invite.expires).toISOString()}. ${askAgain}`,
      )
    }
    const grant = { station, name: this.#freeName(request), admin: invite.admin, invite: id }
    await write(log, theOperator, kinds.admission, signAdmission(log.crew, identity, grant))
  }

  #freeName({ name, nameIsDefault }: JoinRequest): string {
    const taken = new Set(this.#core.crew.roster.members.map((member) => member.name))
    let free = name
    for (let number = 2; nameIsDefault && taken.has(free); number++) free = `${name}-${number}`
    if (!namePattern.test(free)) throw new CrewError('usage', `That cannot be a station's name: ${nameRule}.`)
    if (!taken.has(free)) return free
    throw new CrewError(
      'name-taken',
      `The crew already has a station named ${name}. Use the same invite with another --station.`,
    )
  }
}

export interface WithAdmissions {
  admissions: Admissions
}
