import { messageOf } from '../../base/errors.ts'
import type { Client } from '../../client/connect.ts'
import { type AgentName, agentPackages } from '../installed-agents.ts'
import type { PersonaInfo } from '../persona-options.ts'
import { type Finding, outcomesOf } from './finding.ts'

const { ok, warning, failed, skipped } = outcomesOf('agents')

const noAgent = warning(
  'No coding agent is on the PATH, so only --run and --acp personas can work here.',
  `Run \`npm install -g\` with one of ${agentPackages.join(', ')}.`,
)

const troubles = {
  'missing-adapter': 'its adapter is not installed',
  'needs-login': 'it is not logged in',
  crashed: 'it does not start',
}

/** Lists the installed agents without checking their logins, since only a station can start an agent. */
export const listAgents = (installed: AgentName[]): Finding[] =>
  installed.length > 0
    ? [skipped(`Found ${installed.join(', ')}. Logins are checked while the station runs.`)]
    : [noAgent]

/** Checks every agent that a persona of this station uses, and every other agent that is installed. */
export async function checkAgents(crew: Client, station: string, installed: AgentName[]): Promise<Finding[]> {
  const hosted = (await crew.list()).filter((one) => one.station === station && one.runtime === 'agent')
  const personas = await Promise.all(hosted.map(({ name }) => crew.personaShow({ name })))
  // Starting an agent takes seconds, so personas that start the same way share one check.
  const alike = new Map<string, [PersonaInfo, ...PersonaInfo[]]>()
  for (const persona of personas) {
    const { agent, acp, model, env, name } = persona
    // The station hides the values of variables, which may differ, so a persona with any is checked alone.
    const key = JSON.stringify([agent, acp, model, env.length > 0 && name])
    alike.set(key, [...(alike.get(key) ?? []), persona] as [PersonaInfo, ...PersonaInfo[]])
  }
  const unused = installed.filter((name) => !personas.some(({ agent }) => agent === name))
  const findings = await Promise.all([
    ...[...alike.values()].map((group) => checkPersonas(crew, group)),
    ...unused.map((agent) => checkUnused(crew, agent)),
  ])
  return findings.length > 0 ? findings : [noAgent]
}

async function checkPersonas(crew: Client, group: [PersonaInfo, ...PersonaInfo[]]): Promise<Finding> {
  const [{ name, agent }] = group
  const who = `${agent ?? 'The agent'} (${group.map((persona) => persona.name).join(', ')})`
  const { state, message } = await crew
    .personaCheck({ name })
    .catch((error) => ({ state: 'crashed' as const, message: messageOf(error) }))
  if (state === 'ready') return ok(`${who} is ready`)
  const canInstall = state === 'missing-adapter' && agent
  return failed(
    `${who} cannot work: ${troubles[state]}.`,
    canInstall ? `Run \`crewmesh persona check ${name} --install\`.` : message,
  )
}

async function checkUnused(crew: Client, agent: AgentName): Promise<Finding> {
  const { state, message } = await crew.agentCheck({ agent, searchPath: process.env.PATH })
  if (state === 'ready') return ok(`${agent} is ready, and no persona uses it`)
  return warning(
    `${agent} has no persona, and ${troubles[state]}.`,
    state === 'missing-adapter' ? `Run \`crewmesh persona add NAME --agent ${agent} --install\`.` : message,
  )
}
