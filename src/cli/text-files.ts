import { createReadStream } from 'node:fs'
import { CrewError, codeOf, messageOf } from '../base/errors.ts'
import { limits } from '../base/limits.ts'
import type { Invocation } from './invocation.ts'
import { openStdin, readText } from './stdin.ts'

/** Reads a UTF-8 text file, or stdin if the name is `-`. */
export async function fileText(cli: Invocation, file: string): Promise<string> {
  const source = file === '-' ? await openStdin(cli) : createReadStream(file)
  const what = file === '-' ? 'Stdin' : file
  return readText(source, limits.importBytes, {
    tooLarge: `${what} is over ${limits.importBytes} bytes. Split it.`,
    notText: `${what} is not UTF-8 text. Save it as UTF-8.`,
  }).catch((error) => {
    throw error instanceof CrewError
      ? error
      : new CrewError('bad-file', `Cannot read ${file}: ${messageOf(error)}.`)
  })
}

export async function writeNewFile(file: string, content: string, force = false): Promise<void> {
  const { writeFile } = await import('node:fs/promises')
  await writeFile(file, content, { flag: force ? 'w' : 'wx' }).catch((error) => {
    const cause = codeOf(error) === 'EEXIST' ? 'it exists. Replace it with --force' : messageOf(error)
    throw new CrewError('bad-file', `Cannot write ${file}: ${cause}.`)
  })
}
