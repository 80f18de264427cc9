import { CrewError } from '../../base/errors.ts'
import { harmless } from '../../output/terminal/harmless.ts'

/** Ctrl-C and Ctrl-D leave the set-up, rather than count as an answer that would be remembered. */
export async function ask(question: string): Promise<string> {
  const { createInterface } = await import('node:readline')
  const prompt = `${harmless(question)} `
  const terminal = createInterface({ input: process.stdin, output: process.stderr, prompt })
  terminal.prompt()
  const { value } = await terminal[Symbol.asyncIterator]().next()
  terminal.close()
  if (value !== undefined) return value.trim()
  process.stderr.write('\n')
  throw new CrewError('interrupted', 'Set-up was stopped. Run `crewmesh` to go on from here.')
}

/** Asks until the answer is a yes or a no. Enter is a yes. */
export async function agrees(question: string): Promise<boolean> {
  while (true) {
    const answer = await ask(`${question} [Y/n]`)
    if (/^(?:y|yes|)$/i.test(answer)) return true
    if (/^no?$/i.test(answer)) return false
  }
}

/** Asks until the answer starts one of the choices. Enter takes the first, and one alone needs no question. */
export async function choose<Choice extends string>(question: string, choices: [Choice, ...Choice[]]) {
  const [first] = choices
  while (choices.length > 1) {
    const answer = (await ask(`${question} (${choices.join(', ')}) [${first}]`)).toLowerCase()
    const [only, ...others] = answer ? choices.filter((choice) => choice.startsWith(answer)) : [first]
    if (only && others.length === 0) return only
  }
  return first
}
