import { CommanderError } from 'commander'
import { reportFailure } from './failure.ts'
import { Invocation } from './invocation.ts'
import { buildProgram } from './program.ts'

async function main(args: string[]): Promise<void> {
  const cli = new Invocation(args)
  try {
    const program = await buildProgram(cli)
    await program.parseAsync(args, { from: 'user' })
  } catch (error) {
    // Commander also throws once it has shown help or the version.
    if (!(error instanceof CommanderError && error.exitCode === 0)) await reportFailure(cli, error)
  } finally {
    await cli.disconnect()
  }
}

// The process is left to end by itself, so that no output is cut off.
void main(process.argv.slice(2))
