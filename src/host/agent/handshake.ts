import {
  type AgentCapabilities,
  type ClientContext,
  type LoadSessionResponse,
  type McpServer,
  type NewSessionRequest,
  PROTOCOL_VERSION,
} from '@agentclientprotocol/sdk/unstable'
import { z } from 'zod'
import { CrewError, messageOf } from '../../base/errors.ts'
import { release } from '../../base/release.ts'
import { presetOf } from './presets/index.ts'
import { type AgentLaunch, crewServerName } from './presets/preset.ts'
import { needsLogin } from './troubles.ts'
import type { AgentOptions } from './types.ts'

export interface OpenedSession {
  sessionId: string
  canSteer: boolean
}

const steering = z.object({ steering: z.object({ supported: z.literal(true) }) })

/** Initialises a running agent, and opens a session with the right mode and model. */
export async function openSession(
  peer: ClientContext,
  options: AgentOptions,
  launch: AgentLaunch,
): Promise<OpenedSession> {
  const { runtime, resume, crewServer } = options
  const preset = presetOf(runtime)
  const { agentCapabilities = {}, _meta } = await peer.request('initialize', {
    protocolVersion: PROTOCOL_VERSION,
    clientInfo: { name: 'crewmesh', version: release },
    clientCapabilities: { session: { compaction: {} } },
  })
  // Only a probe checks the login. The check takes a second, and a summons finds out at its first prompt.
  if (!crewServer && preset?.hidesLogin && agentCapabilities.auth?.status) {
    const { state } = await peer.request('auth/status', {})
    if (state === 'unauthenticated') throw needsLogin(preset)
  }

  const request: NewSessionRequest = {
    cwd: launch.cwd ?? options.cwd,
    mcpServers: serversFor(options),
    _meta: launch.meta ?? null,
  }
  const earlier = resume && (await resumeSession(peer, agentCapabilities, { ...request, sessionId: resume }))
  const session = earlier ? { ...earlier, sessionId: resume } : await peer.request('session/new', request)
  const { sessionId } = session
  // For an agent with no preset, the mode named `default` is the only one likely to ask for permission.
  const modeId = launch.mode ?? session.modes?.availableModes.find(({ id }) => id === 'default')?.id
  if (modeId) await peer.request('session/set_mode', { sessionId, modeId })
  if (!preset && runtime.model) await chooseModel(peer, session, runtime.model)
  return { sessionId, canSteer: steering.safeParse(_meta).success }
}

function serversFor({ crewServer, policy }: AgentOptions): McpServer[] {
  const extra = policy.servers.map(({ name, command }) => ({
    name,
    command: '/bin/sh',
    args: ['-c', command],
    env: [],
  }))
  if (!crewServer) return extra
  // Some agents pass a server none of their own environment.
  const env = Object.entries(crewServer.env).map(([name, value]) => ({ name, value }))
  return [{ ...crewServer, name: crewServerName, env }, ...extra]
}

async function resumeSession(
  peer: ClientContext,
  { sessionCapabilities, loadSession }: AgentCapabilities,
  request: NewSessionRequest & { sessionId: string },
): Promise<LoadSessionResponse | undefined> {
  if (!sessionCapabilities?.resume && !loadSession) return undefined
  // Resuming is preferred, because loading replays the whole conversation.
  return peer
    .request<LoadSessionResponse>(sessionCapabilities?.resume ? 'session/resume' : 'session/load', request)
    .then(
      (session) => session ?? {},
      () => undefined,
    )
}

async function chooseModel(
  peer: ClientContext,
  session: LoadSessionResponse & { sessionId: string },
  model: string,
) {
  const { sessionId, configOptions } = session
  const configId = configOptions?.find(({ category }) => category === 'model')?.id
  const choosing = configId
    ? peer.request('session/set_config_option', { sessionId, configId, value: model })
    : peer.request('session/set_model', { sessionId, modelId: model })
  await choosing.catch((error) => {
    throw new CrewError('unknown-model', `The agent does not take the model "${model}": ${messageOf(error)}.`)
  })
}
