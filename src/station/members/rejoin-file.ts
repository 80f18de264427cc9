import writeFileAtomic from 'write-file-atomic'
import { Welcome } from '../../base/generated/wire.ts'
import type { HomeLayout } from '../../base/home.ts'
import { encode } from '../../base/protobuf.ts'
import type { Core } from '../kernel/core.ts'
import { readIfPresent } from '../kernel/settings.ts'
import type { WithReplication } from './dependencies.ts'

/** What a station needs to find its crew again if its log is lost. The file is kept beside the log. */
export interface RejoinFile extends Welcome {
  addresses: Record<string, string[]>
}

export async function readRejoinFile(layout: HomeLayout): Promise<RejoinFile | undefined> {
  try {
    const { welcome, addresses } = JSON.parse((await readIfPresent(layout.rejoinFile)) ?? '')
    return { ...Welcome.decode(Buffer.from(welcome, 'base64')), addresses }
  } catch {
    // A missing or damaged file is no error, since `updateRejoinFile` rewrites it from the log.
    return undefined
  }
}

/** Whether the log still lacks this station, or a member that the rejoin file lists. */
export const isLogIncomplete = ({ crew, fallback }: Core & WithReplication): boolean =>
  [crew.self, ...Object.keys(fallback.addresses)].some((id) => !crew.roster.knows(id))

export async function updateRejoinFile(core: Core & WithReplication): Promise<void> {
  const { crew, log, layout } = core
  const { roster, self } = crew
  const [founding, credentials] = [log.archive.segment(log.crew)?.bytes, roster.member(self)?.credentials]
  if (!founding || !credentials || isLogIncomplete(core)) return
  const welcome = Buffer.from(encode(Welcome, { founding, credentials })).toString('base64')
  const addresses = Object.fromEntries(roster.members.map(({ id }) => [id, roster.addressesOf(id)]))
  const text = JSON.stringify({ welcome, addresses })
  if (text !== (await readIfPresent(layout.rejoinFile)))
    await writeFileAtomic(layout.rejoinFile, text, { mode: 0o600 })
}
