import type { Output } from '../client/types.ts'
import { caution, faint, type Line, nextStep, quoted } from '../output/model/lines.ts'
import { confirm } from './confirm.ts'
import type { Invocation } from './invocation.ts'

type Readiness = Output<'personaCheck'>

/** Finds out whether an agent could start, and offers to install its adapter if that is missing. */
export async function checkReadiness(cli: Invocation, name: string, install = false): Promise<Readiness> {
  const crew = await cli.connect()
  if (process.stderr.isTTY) await cli.note(faint('Checking the agent…'))
  const found = await crew.personaCheck({ name })
  if (!canInstall(found)) return found
  const isAsked = !install && !cli.json && process.stdin.isTTY
  if (!(isAsked ? await confirm(`Install ${found.adapter} from npm, in the station's folder?`) : install))
    return found
  await cli.note(faint(`Installing ${found.adapter}…`))
  return crew.personaCheck({ name, install: true })
}

const canInstall = ({ state, adapter }: Readiness) => state === 'missing-adapter' && adapter !== null

export const readinessLines = (name: string, found: Readiness): Line[] => [
  caution(`${name} cannot work yet (${found.state}):`),
  ...quoted(found.message),
  canInstall(found)
    ? nextStep('Have it installed', `persona check ${name} --install`)
    : nextStep('Check again', `persona check ${name}`),
]
