import { limits } from '../../base/limits.ts'
import type { Crew } from '../kernel/crew.ts'
import { inline, paragraphs, quote, section, short } from '../kernel/quoting.ts'
import { describeOwnership } from '../personas/ownership.ts'
import { serves } from '../personas/personas.ts'
import { roleNamed } from '../personas/roles.ts'
import type { Assignment } from './assignment.ts'
import { type Briefing, briefingIn, briefingParts, headings, textOfPart } from './briefing.ts'

/** What the host has found out about an assignment. */
export interface BriefingContext {
  role: string
  /** What its permissions and budgets come to, in a sentence or two. */
  bounds: string
  /** The files in which the code differs from its base. */
  changed: string[]
  folder: string
  /** It works in the operator's own checkout. */
  isInPlace: boolean
  /** How the assignment that it follows up ended. */
  earlier: string | undefined
  isOnline(station: string): boolean
}

/** Renders an agent's briefing: the summoner's text, quoted, and the context that the host adds. */
export function renderBriefing(crew: Crew, assignment: Assignment, known: BriefingContext): string {
  const given = briefingIn(assignment.summons)
  const { deliverable, success } = roleNamed(known.role)
  const filledIn: Partial<Record<keyof Briefing, string | undefined>> = {
    situation: situationOf(crew, assignment, known),
    goal: given.goal ? undefined : goalOf(crew, assignment),
    task: given.task ? undefined : 'None was given. Do what your role calls for, or wait for mail.',
    files: changedFiles(known.changed),
    constraints: known.bounds,
    deliverable: given.deliverable ? undefined : deliverable,
    success: given.success ? undefined : success,
  }
  const parts = briefingParts.map((part) => {
    const words = textOfPart(given, part)
    const lines = [filledIn[part], words && quote(words)].filter(Boolean)
    return section(`## ${headings[part]}`, lines.join('\n') || 'None named.')
  })
  const roster = rosterLines(crew, assignment.code?.project.id, known.isOnline)
  const author = crew.roster.authorOf(assignment.summons)
  return paragraphs(`# Briefing from ${author}`, ...parts, section('## Roster', roster.join('\n')))
}

function situationOf(crew: Crew, { id, persona, host, code }: Assignment, known: BriefingContext): string {
  const who = `You are ${crew.roster.address(persona, host)}, on assignment ${short(id)}.`
  let where = `No code came with it. Your folder is ${inline(known.folder)}.`
  if (code) {
    const copy = known.isInPlace ? "your operator's own checkout" : "a copy of the summoner's code"
    where = `Your folder, ${inline(known.folder)}, is ${copy} of the project ${inline(code.project.name)}.`
    if (known.changed.length > 0)
      where += ` \`git diff ${code.snapshot.base.slice(0, 12)}\` shows the change so far.`
  }
  return paragraphs(`${who} ${where}`, known.earlier && `This follows up earlier work. ${known.earlier}`)
}

/** The default goal. An assignment that another one summoned serves the goal of the topmost summons. */
function goalOf(crew: Crew, assignment: Assignment): string {
  const top = crew.assignments.lineage(assignment).at(-1)
  const { goal, task } = briefingIn((top ?? assignment).summons)
  if (!top || top === assignment || !(goal || task)) return 'To get the task done.'
  const asked = (goal || task).slice(0, limits.previewLength)
  return `Your part in what ${crew.roster.authorOf(top.summons)} asked of ${top.persona}:\n${quote(asked)}`
}

function changedFiles(paths: string[]): string | undefined {
  if (paths.length === 0) return undefined
  const more = paths.length - limits.briefedFiles
  return `Changed: ${paths.slice(0, limits.briefedFiles).map(inline).join(', ')}${more > 0 ? ` and ${more} more` : ''}`
}

/** Everyone who can be summoned or written to, a line each. */
export function rosterLines(
  crew: Crew,
  project: string | undefined,
  isOnline: (station: string) => boolean,
): string[] {
  const personas = crew.personas.all
    .filter((persona) => serves(persona, project))
    .map((persona) => {
      const { name, station, role, family, runtime } = persona
      const working = crew.assignments.openFor(name, station).map(({ id }) => short(id))
      const owns = describeOwnership(persona)
      const facts = [
        `${role} (${family || (runtime === 'agent' || runtime === 'guest' ? runtime : 'command')})`,
        !isOnline(station) && 'offline',
        working.length > 0 && `on ${working.join(' ')}`,
        owns.length > 0 && `owns ${inline(owns.join(', '))}`,
      ]
      return `${crew.roster.address(name, station)}: ${facts.filter(Boolean).join(', ')}`
    })
  const people = crew.roster.members.map(({ name }) => `operator@${name}`)
  return [...personas.sort(), `People: ${people.join(', ')}`]
}
