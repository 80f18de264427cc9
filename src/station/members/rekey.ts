import { existsSync } from 'node:fs'
import { rename, rm } from 'node:fs/promises'
import type { HomeLayout } from '../../base/home.ts'
import { kinds, theOperator } from '../../crew/kernel/kinds.ts'
import { noInvite, signAdmission } from '../../crew/members/credentials.ts'
import { realEnvironment } from '../../log/environment.ts'
import { identityFromSeed } from '../../log/identity.ts'
import { Log } from '../../log/log.ts'
import type { Store } from '../../log/store.ts'
import { loadSeed } from '../kernel/settings.ts'
import { write } from '../kernel/write.ts'

/**
 * Transfers this station's membership to the key that `rekeyPrepare` wrote, if there is one. After a crash at
 * any point, it is safe to run again.
 */
export async function finishRekey(layout: HomeLayout, store: Store): Promise<void> {
  if (!existsSync(layout.nextKey)) return
  const old = identityFromSeed(await loadSeed(layout, false))
  const next = identityFromSeed(await loadSeed({ key: layout.nextKey }, false))
  const oldLog = await Log.open(store, old, realEnvironment)
  // If the log has been lost, the change is abandoned: it would discard everything that the old key wrote.
  if (oldLog.crew === '') return oldLog.close().then(() => rm(layout.nextKey))
  const grant = { station: next.station, name: 'successor', admin: false, invite: noInvite, successor: true }
  await write(oldLog, theOperator, kinds.admission, signAdmission(oldLog.crew, old, grant), {
    once: `rekey/${next.station}`,
  })
  await oldLog.close()
  // The new key writes a record, because `boot` recognises a member's home by its key having written one.
  const nextLog = await Log.open(store, next, realEnvironment)
  await write(nextLog, theOperator, kinds.addresses, { addresses: [] })
  await nextLog.close()
  await rename(layout.nextKey, layout.key)
}
