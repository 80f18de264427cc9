import { CrewError } from '../../base/errors.ts'
import { type Assignment, branchOf, type Phase } from '../../crew/assignment.ts'
import { timeOf } from '../../crew/history.ts'
import { kinds } from '../../crew/kinds.ts'
import type { Station } from '../station.ts'

export type AssignmentState = Phase | 'unreachable'

export async function findAssignment({ crew }: Station, id: string): Promise<Assignment> {
  const { entry } = await crew.find('assignment', kinds.summons, id)
  const assignment = crew.assignments.get(entry.id)
  if (!assignment) throw new CrewError('unknown-id', `No assignment has the id "${id}".`)
  return assignment
}

/** An assignment as callers see it. */
export function describeAssignment(station: Station, assignment: Assignment) {
  const { crew, mesh, notes } = station
  const { id, persona, host, summons, code, change, end } = assignment
  const isCutOff = assignment.acceptance && !end && !mesh.isOnline(host)
  const state: AssignmentState = isCutOff ? 'unreachable' : assignment.phase
  const landing = change && assignment.summoner === crew.self ? notes.get('landing', id) : {}
  return {
    id,
    persona,
    station: crew.roster.nameOf(host),
    state,
    report: assignment.report ?? null,
    verdict: assignment.verdict ?? null,
    /** The tree that was sent. */
    tree: code?.snapshot.tree ?? null,
    /** In the summoner's repository. */
    branch: change && landing && landing.problem === undefined ? branchOf(assignment) : null,
    changed: change !== undefined,
    /** Why it ended as it did, or what it is waiting for. */
    reason:
      [end ? end.text : waitingFor(station, assignment), noBranchYet(landing)].filter(Boolean).join(' ') ||
      null,
    from: crew.roster.authorOf(summons),
    task: summons.text,
    project: code?.project.name ?? null,
    time: timeOf(summons),
    ended: end ? timeOf(end) : null,
  }
}

function noBranchYet(landing: { problem?: string } | undefined): string {
  if (!landing) return 'Its changes have not arrived yet; the branch is made when they do.'
  return landing.problem ? `Its branch could not be made: ${landing.problem}` : ''
}

function waitingFor(
  { crew, mesh }: Station,
  { host, persona, phase, acceptance, expires, releaseAsked }: Assignment,
): string {
  const name = crew.roster.nameOf(host)
  if (acceptance && !mesh.isOnline(host)) return `${name} cannot be reached, and may still be working on it.`
  if (phase === 'awaiting-approval')
    return `Waiting for the operator of ${name}; see \`crewmesh approvals\` there.`
  if (acceptance) return releaseAsked ? 'It is being released.' : ''
  if (!mesh.isOnline(host))
    return `${name} is offline. The summons waits for it until ${new Date(expires).toISOString()}.`
  const slots = crew.personas.on(host).find((known) => known.name === persona)?.slots ?? 1
  const running = crew.assignments.openFor(persona, host).filter((other) => other.acceptance).length
  if (running >= slots) return `Waiting for ${persona} to finish other work.`
  const isAlone = host === crew.self && crew.roster.members.length > 1 && mesh.links.length === 0
  return isAlone
    ? 'If it was summoned before this station last started, it waits until another station is online.'
    : ''
}
