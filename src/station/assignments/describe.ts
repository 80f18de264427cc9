import { type Assignment, branchOf, isAgent, type Phase } from '../../crew/assignments/assignment.ts'
import { briefingIn } from '../../crew/assignments/briefing.ts'
import { isPending } from '../../crew/assignments/questions.ts'
import { kinds, timeOf } from '../../crew/kernel/kinds.ts'
import { short } from '../../crew/kernel/quoting.ts'
import type { Entry } from '../../log/entry.ts'
import type { Core } from '../kernel/core.ts'

export type AssignmentState = Phase | 'unreachable'

/** An assignment as callers see it. */
export function describeAssignment(core: Core, assignment: Assignment) {
  const { crew, mesh, localStore } = core
  const { id, persona, host, summons, code, change, end } = assignment
  const isCutOff = assignment.acceptance && !end && !mesh.isOnline(host)
  const state: AssignmentState = isCutOff ? 'unreachable' : assignment.phase
  const delivery = change && assignment.summoner === crew.self ? localStore.get('landing', id) : {}
  return {
    id,
    persona,
    station: crew.roster.nameOf(host),
    state,
    report: assignment.report ?? null,
    verdict: assignment.verdict ?? null,
    /** The tree that was sent. */
    tree: code?.snapshot.tree ?? null,
    /** The branch that holds the change, in the summoner's repository. */
    branch: change && delivery && delivery.problem === undefined ? branchOf(assignment) : null,
    changed: change !== undefined,
    /** Why it ended as it did, or what it is waiting for. */
    reason:
      [
        end ? whyEnded(core, end) : waitingFor(core, assignment),
        noBranchYet(delivery),
        assignment.starts > 1 &&
          `It was started ${assignment.starts} times, since its host was restored or copied.`,
      ]
        .filter(Boolean)
        .join(' ') || null,
    from: crew.roster.authorOf(summons),
    task: briefingIn(summons).task,
    runtime: isAgent(assignment) ? ('agent' as const) : ('command' as const),
    /** Who made an agent's model, as its host recorded when it started. */
    family: assignment.acceptance?.facts.family || null,
    /** The tokens used in an agent's completed turns, if the agent reports them. */
    tokens: assignment.progress?.facts.tokens || null,
    costUsd: (assignment.progress?.facts.microUsd ?? 0) / 1e6 || null,
    project: code?.project.name ?? null,
    time: timeOf(summons),
    ended: end ? timeOf(end) : null,
  }
}

function whyEnded({ crew }: Core, end: Entry): string {
  const gone = kinds.removal.of(end)?.station ?? kinds.admission.of(end)?.by
  return gone ? `${crew.roster.nameOf(gone)} is no longer in the crew.` : end.text
}

function noBranchYet(delivery: { problem?: string } | undefined): string {
  if (!delivery) return 'Its changes have not arrived yet; the branch is made when they do.'
  return delivery.problem ? `Its branch could not be made: ${delivery.problem}` : ''
}

function waitingFor({ crew, mesh }: Core, assignment: Assignment): string {
  const { host, persona, acceptance, expires, releaseAsked, progress, piece } = assignment
  const name = crew.roster.nameOf(host)
  if (acceptance && !mesh.isOnline(host)) return `${name} cannot be reached, and may still be working on it.`
  if (mesh.isDoubled(host))
    return `Two copies of ${name} are running, and neither takes on work until one stops.`
  const question = assignment.questions.find(isPending)
  if (question) {
    const deciders = question.deciders.map((station) => crew.roster.nameOf(station)).join(' or ')
    return `Waiting for the operator of ${deciders} to run \`crewmesh approve ${short(question.entry.id)}\`: ${question.entry.text}`
  }
  if (acceptance) return releaseAsked ? 'It is being released.' : (progress?.entry.text ?? '')
  if (assignment.awaitsClearance && !mesh.isOnline(piece.keeper))
    return `Waiting for ${crew.roster.nameOf(piece.keeper)}, which keeps its budget group, to allow another agent.`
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
