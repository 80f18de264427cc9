import { z } from 'zod'
import type { Entry } from '../../log/entry.ts'
import { kinds } from '../kernel/kinds.ts'

/** What a summoner may say besides the task. The host fills in what it knows. */
export const briefingFields = {
  situation: z.string().optional(),
  goal: z.string().optional(),
  files: z.array(z.string()).optional(),
  constraints: z.string().optional(),
  deliverable: z.string().optional(),
  success: z.string().optional(),
}

const briefingShape = z.object({ task: z.string(), ...briefingFields })
export type Briefing = z.output<typeof briefingShape>

/** The heading of each part of a briefing, in the order in which the parts are shown. */
export const headings = {
  situation: 'Situation',
  goal: 'Goal',
  task: 'Task',
  files: 'Key files',
  constraints: 'Constraints',
  deliverable: 'Deliverable',
  success: 'Success criteria',
} satisfies Record<keyof Briefing, string>

export const briefingParts = Object.keys(headings) as (keyof Briefing)[]

export const textOfPart = (briefing: Briefing, part: keyof Briefing): string =>
  [briefing[part] ?? []].flat().join('\n')

const hasOnlyTask = (briefing: Briefing) =>
  briefingParts.every((part) => part === 'task' || !textOfPart(briefing, part))

/** The text of a summons: the task alone, or else JSON. */
export function encodeBriefing(briefing: Briefing): { body: string; structured: boolean } {
  if (hasOnlyTask(briefing)) return { body: briefing.task, structured: false }
  return { body: JSON.stringify(briefingShape.parse(briefing)), structured: true }
}

export function briefingIn(summons: Entry): Briefing {
  try {
    if (kinds.summons.of(summons)?.structured) return briefingShape.parse(JSON.parse(summons.text))
  } catch {
    // The text was erased, or written by a faulty station. Whatever there is of it serves as the task.
  }
  return { task: summons.text }
}

/** A briefing as plain text, for a command's stdin. One that holds only a task gets no headings. */
export function plainBriefing(briefing: Briefing): string {
  if (hasOnlyTask(briefing)) return briefing.task
  const given = briefingParts.filter((part) => textOfPart(briefing, part))
  return given.map((part) => `${headings[part]}:\n${textOfPart(briefing, part)}`).join('\n\n')
}
