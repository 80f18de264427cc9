import { CrewError } from '../base/errors.ts'
import { hostOf, outcomeLines } from '../output/model/assignment.ts'
import { caution, faint, shortId } from '../output/model/lines.ts'
import { harmlessStream } from '../output/terminal/harmless.ts'
import { unlessInterrupted } from './interruption.ts'
import type { Invocation } from './invocation.ts'

/** Shows an agent's screen and sends it what is typed, until either the typing or the assignment ends. */
export async function attachTo(cli: Invocation, name: string): Promise<void> {
  const crew = await cli.connect()
  const attached = await crew.attach({ name })
  const { id } = attached
  await cli.note(
    faint(`Attached to ${hostOf(attached)}. Start a line with ! to interrupt it; Ctrl-D leaves.`),
  )

  const { createInterface } = await import('node:readline')
  // The terminal's own line editing is left on, so that output does not fight with a redrawn prompt.
  const typing = createInterface({ input: process.stdin, terminal: false })
  const screen = crew.screen({ name: id, follow: true })

  const send = async (line: string) => {
    const urgent = line.startsWith('!')
    const text = urgent ? line.slice(1).trimStart() : line
    if (text.trim()) await crew.message({ to: id, text, urgent })
  }
  const listen = async () => {
    for await (const line of typing) {
      await send(line).catch((error) => {
        if (!(error instanceof CrewError)) throw error
        cli.endAs('failed')
        return cli.note(caution(`Not sent: ${error.message}`))
      })
    }
  }
  const show = async () => {
    for await (const text of harmlessStream(screen)) await cli.liveOutput.write(text)
  }

  try {
    await unlessInterrupted(() => Promise.race([listen(), show()]), `attach ${shortId(id)}`)
  } finally {
    typing.close()
    process.stdin.destroy()
    await screen.return()
  }
  const assignment = await crew.wait({ id, timeoutMs: 1 })
  await cli.show(assignment, () => ['', ...outcomeLines(assignment)])
}
