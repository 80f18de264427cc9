import { CrewError } from '../base/errors.ts'
import type { Client } from '../client/connect.ts'
import { type AssignmentInfo, hostOf } from '../output/model/assignment.ts'
import { shortId } from '../output/model/lines.ts'
import { choicesIn, overviewRows } from './overview-rows.ts'
import { runSlashCommand } from './slash-commands.ts'
import type { DashboardState } from './state.ts'

async function sendToAgent(crew: Client, assignment: AssignmentInfo, line: string): Promise<string> {
  const host = hostOf(assignment)
  if (assignment.ended) {
    const followUp = `crewmesh summon --continue ${shortId(assignment.id)}`
    throw new CrewError('not-running', `${host} has ended. Follow it up with \`${followUp}\`.`)
  }
  // `attach` throws if the persona is a command, or is an agent that takes no orders from this station.
  await crew.attach({ name: assignment.id })
  const urgent = line.startsWith('!')
  await crew.message({ to: assignment.id, text: urgent ? line.slice(1).trimStart() : line, urgent })
  return urgent || assignment.state === 'idle'
    ? `Sent to ${host}.`
    : `Sent. ${host} reads it at its next turn.`
}

/** Runs the typed command, or sends the line to the tab's agent. A refused line is put back for editing. */
export async function submit(dashboard: DashboardState): Promise<void> {
  const { prompt, tab } = dashboard
  const line = prompt.text
  prompt.text = ''
  const isDone = await dashboard.attempt((crew) => {
    if (line.startsWith('/')) return runSlashCommand(dashboard, crew, line)
    if (tab) return sendToAgent(crew, tab.assignment, line)
    throw new CrewError('usage', "Nobody is listening here. Use /msg, or an agent's tab.")
  })
  if (!isDone && prompt.text === '') prompt.text = line
}

const choicesOf = ({ connection, selected }: DashboardState) =>
  choicesIn(connection.overview ? overviewRows(connection.overview) : [], selected)

export function moveChoice(dashboard: DashboardState, rows: number): void {
  const { choices, at } = choicesOf(dashboard)
  dashboard.selected = choices[Math.max(0, Math.min(choices.length - 1, at + rows))]?.key
}

export function openChoice(dashboard: DashboardState): void {
  const { choices, at } = choicesOf(dashboard)
  const choice = choices[at]
  if (!choice) return
  if ('attach' in choice) dashboard.attach(choice.attach)
  else if ('type' in choice) dashboard.prompt.text = choice.type
  else void dashboard.attempt(async (crew) => void dashboard.showPage(await choice.read(crew)))
}

function toggleSilence(dashboard: DashboardState): void {
  const isPaused = dashboard.connection.overview?.isPaused
  void dashboard.attempt(async (crew) => {
    await crew[isPaused ? 'resume' : 'shutup']({ crew: true })
    return isPaused ? 'The crew goes on.' : 'The whole crew is silenced. The same keys resume it.'
  })
}

/**
 * Starts typing a command. If the tab holds unsent text, it moves to the overview so as not to overwrite it.
 */
const beginCommand = (name: string) => (dashboard: DashboardState) => {
  const { prompt, tabs } = dashboard
  if (prompt.text !== '' && !prompt.text.startsWith('/') && tabs.current) dashboard.selectTab(0)
  dashboard.prompt.text = `/${name} `
}

/** The letters that follow F12 or Ctrl-G. */
export const menuActions: Record<string, (dashboard: DashboardState) => void> = {
  a: beginCommand('summon'),
  m: beginCommand('msg'),
  c: (dashboard) => void dashboard.attempt((crew) => runSlashCommand(dashboard, crew, '/log')),
  p: toggleSilence,
}
