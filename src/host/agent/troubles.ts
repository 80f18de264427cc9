import { RequestError } from '@agentclientprotocol/sdk/unstable'
import { CrewError, messageOf } from '../../base/errors.ts'
import { limits } from '../../base/limits.ts'
import type { Preset } from './presets/preset.ts'

const authRequired = RequestError.authRequired().code
const quotaWords =
  /quota|rate.?limit|(?:usage|spend).?limit|hit your limit|credit balance|billing|\b429\b|resource.?exhausted/i
const loginWords =
  /\b401\b|unauthori[sz]ed|authentication.?(?:error|failed)|not logged in|api key not valid|(?:invalid|incorrect) (?:x-)?api.?key/i

export const needsLogin = (preset: Preset | undefined, said = '') =>
  new CrewError(
    'needs-login',
    `The agent is not logged in${said && ` (${said})`}. ${preset?.login ?? 'Log in with its own command.'}`,
  )

/** Classifies an agent's error response as `out-of-quota`, `needs-login` or `crashed`. */
export function troubleFrom(error: unknown, preset: Preset | undefined): CrewError {
  const { code, data } = error instanceof RequestError ? error : { code: 0, data: undefined }
  const said = `${messageOf(error)} ${data ? JSON.stringify(data) : ''}`
    .trim()
    .slice(0, limits.agentStderrBytes)
  if (code !== authRequired && quotaWords.test(said))
    return new CrewError('out-of-quota', `The agent is out of quota (${said}). Wait, or raise its limit.`)
  if (code === authRequired || loginWords.test(said)) return needsLogin(preset, said)
  return new CrewError('crashed', `The agent failed: ${said}.`)
}

/** The error for an agent whose process has exited, with the end of its stderr. */
export function troubleAtExit(
  exit: { code: number | null; signal: string | null },
  stderr: string,
  { preset, isStarting }: { preset: Preset | undefined; isStarting: boolean },
): CrewError {
  const stderrTail = stderr.trim() && `\n${stderr.trim()}\n`
  if (isStarting && !preset && exit.code === 127)
    return new CrewError('missing-adapter', `The agent's program was not found.${stderrTail}`)
  const hint =
    isStarting && preset?.oldestNode ? ` It needs Node ${preset.oldestNode} or later on the PATH.` : ''
  return new CrewError(
    'crashed',
    `The agent ended with ${exit.signal ?? `status ${exit.code}`}.${hint}${stderrTail}`,
  )
}
