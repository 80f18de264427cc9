import { accessSync, constants, statSync } from 'node:fs'
import { delimiter, isAbsolute, join } from 'node:path'
import type { Output } from '../client/types.ts'
import { accent, type Line } from '../output/model/lines.ts'
import { aligned } from '../output/terminal/table.ts'

export type AgentName = Output<'agentCheck'>['agent']

/** An agent counts as installed if either its own program or its adapter is on the PATH. */
const knownAgents: Record<AgentName, { programs: string[]; npmPackage: string }> = {
  claude: { programs: ['claude', 'claude-agent-acp'], npmPackage: '@anthropic-ai/claude-code' },
  codex: { programs: ['codex', 'codex-acp'], npmPackage: '@openai/codex' },
  gemini: { programs: ['gemini'], npmPackage: '@google/gemini-cli' },
  opencode: { programs: ['opencode'], npmPackage: 'opencode-ai' },
}

function isProgram(path: string): boolean {
  try {
    accessSync(path, constants.X_OK)
    return statSync(path).isFile()
  } catch {
    return false
  }
}

/** The agents on the PATH. None is run, and no station is needed. */
export function installedAgents(): AgentName[] {
  // Relative entries are skipped, because they would let a repository pass off its own file as an agent.
  const folders = (process.env.PATH ?? '').split(delimiter).filter(isAbsolute)
  const isOnPath = (program: string) => folders.some((folder) => isProgram(join(folder, program)))
  return (Object.keys(knownAgents) as AgentName[]).filter((name) => knownAgents[name].programs.some(isOnPath))
}

export const agentPackages = Object.values(knownAgents).map(({ npmPackage }) => npmPackage)

export const installLines = (): Promise<Line[]> =>
  aligned(
    Object.entries(knownAgents).map(([name, { npmPackage }]) => [
      `  ${name}`,
      accent(`npm install -g ${npmPackage}`),
    ]),
  )
