import { CrewError } from '../../base/errors.ts'
import { harmless } from '../../output/terminal/harmless.ts'

/** Reads one line. Ctrl-C and Ctrl-D abort the set-up, so that they are not remembered as an answer. */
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

/**
 * Asks until the answer is the start of exactly one choice. Enter takes the first choice. If there is only
 * one choice, nothing is asked.
 */
export async function choose<Choice extends string>(question: string, choices: [Choice, ...Choice[]]) {
  const [first] = choices
  while (choices.length > 1) {
    const answer = (await ask(`${question} (${choices.join(', ')}) [${first}]`)).toLowerCase()
    const [only, ...others] = answer ? choices.filter((choice) => choice.startsWith(answer)) : [first]
    if (only && others.length === 0) return only
  }
  return first
}
