import { CrewError } from '../base/errors.ts'
import type { Client } from '../client/connect.ts'
import { type Assignment, hostOf } from '../output/model/assignment.ts'
import { shortId } from '../output/model/lines.ts'
import { choicesIn, overviewRows } from './overview-rows.ts'
import { runCommand } from './slash-commands.ts'
import type { Seat } from './state.ts'

async function tell(crew: Client, assignment: Assignment, line: string): Promise<string> {
  const host = hostOf(assignment)
  if (assignment.ended) {
    const followUp = `crewmesh summon --continue ${shortId(assignment.id)}`
    throw new CrewError('not-running', `${host} has ended. Follow it up with \`${followUp}\`.`)
  }
  // Refuses a command, and an agent that takes no orders from here.
  await crew.attach({ name: assignment.id })
  const urgent = line.startsWith('!')
  await crew.message({ to: assignment.id, text: urgent ? line.slice(1).trimStart() : line, urgent })
  return urgent || assignment.state === 'idle'
    ? `Sent to ${host}.`
    : `Sent. ${host} reads it at its next turn.`
}

/** Runs the typed command, or sends the line to the tab's agent. A line that is refused comes back to be mended. */
export async function submit(seat: Seat): Promise<void> {
  const { prompt, tab } = seat
  const line = prompt.text
  prompt.text = ''
  const isDone = await seat.attempt((crew) => {
    if (line.startsWith('/')) return runCommand(seat, crew, line)
    if (tab) return tell(crew, tab.assignment, line)
    throw new CrewError('usage', "Nobody is listening here. Use /msg, or an agent's tab.")
  })
  if (!isDone && prompt.text === '') prompt.text = line
}

const choicesOf = ({ link, selected }: Seat) =>
  choicesIn(link.overview ? overviewRows(link.overview) : [], selected)

export function moveChoice(seat: Seat, rows: number): void {
  const { choices, at } = choicesOf(seat)
  seat.selected = choices[Math.max(0, Math.min(choices.length - 1, at + rows))]?.key
}

export function openChoice(seat: Seat): void {
  const { choices, at } = choicesOf(seat)
  const choice = choices[at]
  if (!choice) return
  if ('attach' in choice) seat.attach(choice.attach)
  else if ('type' in choice) seat.prompt.text = choice.type
  else void seat.attempt(async (crew) => void seat.show(await choice.read(crew)))
}

function toggleSilence(seat: Seat): void {
  const isPaused = seat.link.overview?.isPaused
  void seat.attempt(async (crew) => {
    await crew[isPaused ? 'resume' : 'shutup']({ crew: true })
    return isPaused ? 'The crew goes on.' : 'The whole crew is silenced. The same keys resume it.'
  })
}

/** Moves to the overview rather than overwrite words that were begun for an agent. */
const beginCommand = (name: string) => (seat: Seat) => {
  const { prompt, tabs } = seat
  if (prompt.text !== '' && !prompt.text.startsWith('/') && tabs.current) seat.pick(0)
  seat.prompt.text = `/${name} `
}

/** The letters that follow F12 or Ctrl-G. */
export const menu: Record<string, (seat: Seat) => void> = {
  a: beginCommand('summon'),
  m: beginCommand('msg'),
  c: (seat) => void seat.attempt((crew) => runCommand(seat, crew, '/log')),
  p: toggleSilence,
}
