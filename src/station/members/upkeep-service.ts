import type { Core, Defer } from '../kernel/core.ts'
import type { Job } from '../kernel/reconciler.ts'
import { Reconciler } from '../kernel/reconciler.ts'
import type { WithReplication } from './dependencies.ts'
import { announceAddresses } from './enrolment.ts'
import { updateRejoinFile } from './rejoin-file.ts'

/** Keeps this station's announced addresses and its rejoin file current. */
export async function keepContactsCurrent(core: Core & WithReplication, defer: Defer): Promise<void> {
  const reconciler = new Reconciler(core, 'keep the addresses current')
  defer(() => reconciler.stop())
  const announce: Job = {
    key: 'addresses',
    description: "announce this station's addresses",
    run: () => announceAddresses(core),
  }
  const save: Job = {
    key: 'rejoin-file',
    description: `write ${core.layout.rejoinFile}`,
    run: () => core.locks.run('rejoin-file', () => updateRejoinFile(core)),
  }
  core.mesh.on('moved', () => reconciler.request(announce))
  core.crew.on('roster', () => reconciler.request(save))
  // The first save is awaited, so that a station can survive the loss of its log as soon as it has started.
  await save.run().catch(() => reconciler.request(save))
}
