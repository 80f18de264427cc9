import pLimit from 'p-limit'
import { z } from 'zod'
import { CrewError } from '../../base/errors.ts'
import { timeOf } from '../../crew/history.ts'
import { kinds } from '../../crew/kinds.ts'
import { isPending, newcomerQuestion } from '../../crew/questions.ts'
import type { Entry } from '../../log/entry.ts'
import type { Station } from '../station.ts'
import { id } from './inputs.ts'
import { type Caller, call } from './operation.ts'
import { changeDefinition, definitionOf } from './personas.ts'
import { carryOut, describeProposal } from './proposals.ts'
import { workRequests } from './work-requests.ts'

/** Something that waits for a person. */
interface Request {
  entry: Entry
  kind: string
  from: string
  summary: string
  /** Empty unless one is asking. */
  assignment: string
  /** The stations whose operators may answer. */
  deciders: string[]
  /** Other stations on whose behalf it was asked. */
  watchers: string[]
  /** What approving does, besides being recorded. */
  grant?(caller: Caller): Promise<unknown>
  /** Takes the place of recording an answer. */
  settle?(approved: boolean, caller: Caller): Promise<unknown>
}

function pending(station: Station): Request[] {
  const { crew } = station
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
        const definition = definitionOf(station, persona)
        return { ...definition, allowed: [...new Set([...definition.allowed, summoner])] }
      }
      // Only the host's own question can change a definition here.
      const grant = async () => entry.station === crew.self && changeDefinition(station, allow)
      return { ...request, from: crew.roster.authorOf(summons), grant }
    }),
  )
  const proposals = crew.proposals.open.map(
    (proposal): Request => ({
      entry: proposal.entry,
      kind: 'proposal',
      from: crew.roster.authorOf(proposal.entry),
      summary: describeProposal(station, proposal),
      assignment: '',
      deciders: [proposal.facts.host],
      watchers: [proposal.entry.station],
      grant: (caller) => carryOut(station, proposal, caller),
    }),
  )
  const gates = workRequests(station).map((request) => ({
    ...request,
    assignment: '',
    deciders: [crew.self],
    watchers: [],
  }))
  return [...questions, ...proposals, ...gates]
}

/** What is waiting for a person, here or on behalf of this station. */
export const approvals = call({
  who: 'anyone',
  input: z.strictObject({}),
  run(station) {
    const { roster, self } = station.crew
    return pending(station)
      .filter(({ deciders, watchers }) => [...deciders, ...watchers].includes(self))
      .map(({ entry, kind, from, summary, deciders, assignment }) => ({
        id: entry.id,
        kind,
        from,
        summary,
        /** The station whose operator decides: this one, if it may. */
        station: roster.nameOf(deciders.includes(self) ? self : (deciders[0] ?? '')),
        assignment: assignment || null,
        time: timeOf(entry),
      }))
  },
})

const anyRecord = { among: (entries: Entry[]) => entries.map((entry) => ({ entry, facts: undefined })) }

/** One at a time, so that nothing is both approved and denied from here. */
const inTurn = pLimit(1)

const answering = (approved: boolean) =>
  call({
    who: 'operator',
    input: z.strictObject({ id }),
    async run(station, input, caller) {
      const request = await inTurn(async () => {
        const { crew, log } = station
        const { entry } = await crew.find('request', anyRecord, input.id)
        const request = pending(station).find((candidate) => candidate.entry.id === entry.id)
        if (!request)
          throw new CrewError('already-settled', 'That request is no longer waiting for an answer.')
        if (!request.deciders.includes(crew.self)) {
          const deciders = request.deciders.map((one) => crew.roster.nameOf(one)).join(' or ')
          throw new CrewError('forbidden', `Only the operator of ${deciders} can answer that.`)
        }
        if (approved) await request.grant?.(caller)
        if (!request.settle)
          await log.append(
            kinds.answer.draft({ assignment: request.assignment, question: entry.id, approved }),
          )
        return request
      })
      // Out of turn, since shipping may wait for checks.
      await request.settle?.(approved, caller)
      return { id: request.entry.id, approved }
    },
  })

export const approve = answering(true)
export const deny = answering(false)
