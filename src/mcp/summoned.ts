import { existsSync } from 'node:fs'
import { dirname } from 'node:path'
import { CrewError } from '../base/errors.ts'
import { homeLayout } from '../base/home.ts'

export const summonedError = () =>
  new CrewError('summoned', 'This agent was summoned. Its tools are those of the server named `crew`.')

/**
 * Guesses, without asking a station, whether this process runs inside a summoned agent. Gemini withholds
 * variables named like tokens and Codex withholds them all, so the working directory is checked too.
 */
export function looksSummoned(): boolean {
  return (
    'CREWMESH_TOKEN' in process.env ||
    'CREWMESH_ASSIGNMENT' in process.env ||
    isAssignmentFolder(process.cwd())
  )
}

function isAssignmentFolder(folder: string): boolean {
  const parent = dirname(folder)
  if (parent === folder) return false
  const { worktrees, scratch, agents, key } = homeLayout(parent)
  return ([worktrees, scratch, agents].includes(folder) && existsSync(key)) || isAssignmentFolder(parent)
}
