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

/** Hands this station's place to the key that `rekey` has left beside the old one. A crash anywhere only repeats it. */
export async function finishRekey(layout: HomeLayout, store: Store): Promise<void> {
  if (!existsSync(layout.nextKey)) return
  const old = identityFromSeed(await loadSeed(layout, false))
  const next = identityFromSeed(await loadSeed({ key: layout.nextKey }, false))
  const last = await Log.open(store, old, realEnvironment)
  // The log has been lost meanwhile, and a succession would discard all that the old key has written.
  if (last.crew === '') return last.close().then(() => rm(layout.nextKey))
  const grant = { station: next.station, name: 'successor', admin: false, invite: noInvite, successor: true }
  await write(last, theOperator, kinds.admission, signAdmission(last.crew, old, grant), {
    once: `rekey/${next.station}`,
  })
  await last.close()
  // A home counts as a member's once its key has written something.
  const first = await Log.open(store, next, realEnvironment)
  await write(first, theOperator, kinds.addresses, { addresses: [] })
  await first.close()
  await rename(layout.nextKey, layout.key)
}
