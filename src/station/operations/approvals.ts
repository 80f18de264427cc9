import { z } from 'zod'
import { CrewError } from '../../base/errors.ts'
import { isPending } from '../../crew/assignment.ts'
import { timeOf } from '../../crew/history.ts'
import { kinds } from '../../crew/kinds.ts'
import { newcomerQuestion } from '../../crew/next-step.ts'
import type { Station } from '../station.ts'
import { id } from './inputs.ts'
import { call } from './operation.ts'
import { changeDefinition, definitionOf } from './personas.ts'

function pending({ crew }: Station) {
  return crew.assignments.open.flatMap((assignment) =>
    assignment.questions.filter(isPending).map((question) => ({ assignment, ...question })),
  )
}

/** What is waiting for a person, here or on behalf of this station. */
export const approvals = call({
  who: 'anyone',
  input: z.strictObject({}),
  run(station) {
    const { roster, self } = station.crew
    return pending(station)
      .filter(({ assignment }) => assignment.host === self || assignment.summoner === self)
      .map(({ assignment, entry, facts }) => ({
        id: entry.id,
        kind: facts.kind,
        from: roster.authorOf(assignment.summons),
        summary: entry.text,
        /** The station whose operator decides. */
        station: roster.nameOf(assignment.host),
        assignment: assignment.id,
        time: timeOf(entry),
      }))
  },
})

const answering = (approved: boolean) =>
  call({
    who: 'operator',
    input: z.strictObject({ id }),
    async run(station, input) {
      const { crew, log } = station
      const { entry } = await crew.find('request', kinds.question, input.id)
      const question = pending(station).find((candidate) => candidate.entry.id === entry.id)
      if (!question)
        throw new CrewError('already-settled', 'That request is no longer waiting for an answer.')
      const { assignment } = question
      if (assignment.host !== crew.self) {
        throw new CrewError(
          'forbidden',
          `Only the operator of ${crew.roster.nameOf(assignment.host)} can answer that.`,
        )
      }
      if (approved && question.facts.kind === newcomerQuestion) {
        await changeDefinition(station, () => {
          const definition = definitionOf(station, assignment.persona)
          return { ...definition, allowed: [...new Set([...definition.allowed, assignment.summoner])] }
        })
      }
      await log.append(kinds.answer.draft({ assignment: assignment.id, question: entry.id, approved }))
      return { id: entry.id, approved }
    },
  })

export const approve = answering(true)
export const deny = answering(false)
