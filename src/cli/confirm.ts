export async function confirm(question: string): Promise<boolean> {
  const { createInterface } = await import('node:readline')
  const terminal = createInterface({
    input: process.stdin,
    output: process.stderr,
    prompt: `${question} [y/N] `,
  })
  terminal.prompt()
  // Ctrl-C and Ctrl-D end the input without a line, which counts as a no.
  const { value = '' } = await terminal[Symbol.asyncIterator]().next()
  terminal.close()
  return /^\s*y/i.test(value)
}
