import { CrewError } from '../../base/errors.ts'
import { limits } from '../../base/limits.ts'
import { isPending, newcomerQuestion } from '../../crew/assignments/questions.ts'
import { kinds, timeOf } from '../../crew/kernel/kinds.ts'
import { ambiguousName } from '../../crew/kernel/names.ts'
import type { Caller } from '../kernel/operation.ts'
import type { PersonaDeps } from '../personas/definitions.ts'
import { changeDefinition, definitionOf } from '../personas/definitions.ts'
import { type WorkflowRequest, workflowRequests } from '../workflow/approval-requests.ts'
import { carryOut, describeProposal } from './proposals.ts'

/** A question, a proposal or a workflow's request that waits for a person's answer. */
interface Request extends Omit<WorkflowRequest, 'settle'> {
  /** The id of the assignment that is asking, or empty if none is. */
  assignment: string
  /** The stations whose operators may answer. */
  deciders: string[]
  /** Stations on whose behalf the request was made. They list it too. */
  watchers: string[]
  /** Carries out an approval, before the answer is recorded. */
  grant?(caller: Caller): Promise<unknown>
  /** Handles the answer. If this is present, no answer record is written. */
  settle?(approved: boolean, caller: Caller): Promise<unknown>
}

type Pending = Request & { id: string }

function pending(core: PersonaDeps): Pending[] {
  const { crew } = core
  const questions = crew.assignments.open.flatMap(({ id, persona, summons, summoner, piece, questions }) =>
    questions.filter(isPending).map(({ entry, facts: { kind }, deciders }): Request => {
      const request = {
        entry,
        kind,
        deciders,
        assignment: id,
        summary: entry.text,
        watchers: [summoner, piece.origin],
      }
      if (kind !== newcomerQuestion) return { ...request, from: crew.roster.authorOf(entry) }
      const allow = () => {
        const definition = definitionOf(core, persona)
        return { ...definition, allowed: [...new Set([...definition.allowed, summoner])] }
      }
      // A definition here is changed only if this station asked the question itself.
      const grant = async () => entry.station === crew.self && changeDefinition(core, allow)
      return { ...request, from: crew.roster.authorOf(summons), grant }
    }),
  )
  const proposals = crew.proposals.open.map(
    (proposal): Request => ({
      entry: proposal.entry,
      kind: 'proposal',
      from: crew.roster.authorOf(proposal.entry),
      summary: describeProposal(core, proposal),
      assignment: '',
      deciders: [proposal.facts.host],
      watchers: [proposal.entry.station],
      grant: (caller) => carryOut(core, proposal, caller),
    }),
  )
  const gates = workflowRequests(core).map((request) => ({
    ...request,
    assignment: '',
    deciders: [crew.self],
    watchers: [],
  }))
  return [...questions, ...proposals, ...gates].map((request) => ({ id: request.entry.id, ...request }))
}

/** The pending requests that this station may answer, or that were made on its behalf. */
export function listRequests(core: PersonaDeps) {
  const { roster, self } = core.crew
  return pending(core)
    .filter(({ deciders, watchers }) => [...deciders, ...watchers].includes(self))
    .map(({ entry, id, task, kind, from, summary, deciders, assignment }) => ({
      id,
      kind,
      from,
      summary,
      /** The station whose operator decides: this one, if it may. */
      station: roster.nameOf(deciders.includes(self) ? self : (deciders[0] ?? '')),
      assignment: assignment || null,
      task: task ?? null,
      time: timeOf(entry),
    }))
}

export async function requestNamed(core: PersonaDeps, typed: string): Promise<Pending> {
  const isId = typed.length >= limits.idPrefixLength
  const [found, ...others] = pending(core).filter((one) => isId && one.id.startsWith(typed.toLowerCase()))
  if (found && others.length > 0)
    throw ambiguousName(
      typed,
      [found, ...others].map(({ id }) => id),
    )
  if (found) return found
  const [entry] = await core.crew.lookUp(typed)
  if (kinds.task.of(entry))
    throw new CrewError(
      'usage',
      'That is a task. Its requests are in `crewmesh approvals`; or use `crewmesh task ship`.',
    )
  if (entry) throw new CrewError('already-settled', 'That request is no longer waiting for an answer.')
  throw new CrewError(
    'unknown-id',
    `No request with the id "${typed}" is waiting. See \`crewmesh approvals\`.`,
  )
}
