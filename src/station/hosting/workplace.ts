import { join } from 'node:path'
import { CrewError } from '../../base/errors.ts'
import { limits } from '../../base/limits.ts'
import { until } from '../../base/waiting.ts'
import type { Assignment } from '../../crew/assignments/assignment.ts'
import type { Worktree } from '../../host/code/index.ts'
import type { Definition } from '../../host/definitions.ts'
import { personaEnvironment } from '../../host/process/index.ts'
import { borrowedFolder, openScratchFolder } from '../../host/scratch-folder.ts'
import type { Core } from '../kernel/core.ts'
import type { WithTokens } from '../kernel/tokens.ts'
import { isInPlace } from '../projects/in-place.ts'

/** Opens the folder that an assignment works in. A resumed agent gets the folder that it had before. */
export async function openWorkplace(
  core: Core,
  assignment: Assignment,
  definition: Definition,
): Promise<Worktree> {
  const { localStore, layout, code: store } = core
  const { id, code, persona, acceptance } = assignment
  const { copies, setup } = definition
  if (!code) return openScratchFolder(join(layout.scratch, id), acceptance ? [] : copies)
  if (isInPlace(assignment)) {
    // The local store's entry is keyed by the id of the summons, so it is written just after the summons.
    const checkout = await until(() => localStore.get('checkout', id), [[localStore, 'put']], {
      timeoutMs: limits.dialMs,
    })
    if (checkout) return borrowedFolder(checkout.root)
  }
  if (!acceptance)
    return store.openWorktree({ ...code, persona, assignment: id, copies, hasSetUp: setup !== '' })
  const kept = await store.recoverWorktree(id)
  if (kept) return kept
  throw new CrewError('worktree-lost', 'Its worktree was lost while its host was down.')
}

export function environmentOf(
  { crew, tokens, layout, home }: Core & WithTokens,
  assignment: Assignment,
  definition: Definition,
  token: string,
) {
  const { id, code, persona, summons } = assignment
  const extra = {
    CREWMESH_SOCKET: tokens.socket,
    CREWMESH_TOKEN: token,
    CREWMESH_ASSIGNMENT: id,
    CREWMESH_PERSONA: crew.roster.address(persona, crew.self),
    CREWMESH_SUMMONER: crew.roster.authorOf(summons),
    ...(definition.wrapper ? { CREWMESH_STATION_HOME: home } : {}),
    ...(code?.snapshot.base ? { CREWMESH_BASE: code.snapshot.base } : {}),
  }
  return personaEnvironment({ passed: definition.env, extra, binDir: layout.bin })
}
