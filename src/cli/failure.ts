import { CommanderError } from 'commander'
import { CrewError, codeOf, messageOf } from '../base/errors.ts'
import { bad, quoted } from '../output/model/lines.ts'
import type { Invocation } from './invocation.ts'

export const usageError = (message: string) => new CrewError('usage', message)

export async function reportFailure(cli: Invocation, thrown: unknown): Promise<void> {
  // EPIPE means that the reader has stopped reading, as `| head` does, which is not a failure.
  if (codeOf(thrown) === 'EPIPE') return
  const error = explain(thrown)
  if (error.code === 'gate-closed') cli.endAs('rejected')
  else cli.endAs(error.code === 'usage' || error.code === 'interrupted' ? error.code : 'failed')
  const [first = '', ...rest] = error.message.split('\n')
  const forPeople = () => cli.note([bad('error: '), first], ...quoted(rest.join('\n')))
  await (cli.json ? cli.out.json({ error }).catch(forPeople) : forPeople())
}

function explain(error: unknown): { code: string; message: string } {
  if (error instanceof CommanderError) return { code: 'usage', message: error.message }
  if (!(error instanceof CrewError))
    return { code: codeOf(error) ? 'system' : 'internal', message: messageOf(error) }
  // The station's errors use the library's names for inputs, so `timeoutMs` is reworded as `--timeout`.
  const message =
    error.code === 'usage' ? error.message.replace(/^(expires|timeout)Ms:/, '--$1') : error.message
  return { code: error.code, message }
}
