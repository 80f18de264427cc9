import { randomBytes } from 'node:crypto'
import { readFile } from 'node:fs/promises'
import writeFileAtomic from 'write-file-atomic'
import { z } from 'zod'
import { CrewError, codeOf, messageOf } from '../base/errors.ts'
import type { HomeLayout } from '../base/home.ts'

export const homeFormat = 1

const settingsShape = z.looseObject({
  format: z.number(),
  listen: z.string(),
  muxers: z
    .array(z.enum(['yamux', 'mplex']))
    .min(1)
    .optional(),
})
export type Settings = z.infer<typeof settingsShape>

async function readIfPresent(path: string): Promise<string | undefined> {
  try {
    return new TextDecoder().decode(await readFile(path))
  } catch (error) {
    if (codeOf(error) !== 'ENOENT') throw error
  }
}

export async function readSettings(layout: HomeLayout): Promise<Settings | undefined> {
  const text = await readIfPresent(layout.settings)
  if (text === undefined) return undefined
  try {
    const parsed = JSON.parse(text)
    if (parsed?.format > homeFormat) {
      throw new CrewError(
        'newer-format',
        'This home was written by a newer crewmesh. Upgrade crewmesh to open it.',
      )
    }
    return settingsShape.parse(parsed)
  } catch (error) {
    if (error instanceof CrewError) throw error
    const problem = error instanceof z.ZodError ? z.prettifyError(error) : messageOf(error)
    throw new CrewError('bad-settings', `${layout.settings} is not valid: ${problem}`)
  }
}

export function writeSettings(layout: HomeLayout, settings: Settings): Promise<void> {
  return writeFileAtomic(layout.settings, `${JSON.stringify(settings, null, 2)}\n`, { mode: 0o600 })
}

/** The seed of the station's key. It is made only for a home that holds no log yet. */
export async function loadSeed(layout: HomeLayout, mayCreate: boolean): Promise<Uint8Array> {
  let text = await readIfPresent(layout.key)
  if (text === undefined && mayCreate) {
    text = randomBytes(32).toString('hex')
    await writeFileAtomic(layout.key, `${text}\n`, { mode: 0o600 })
  }
  const seed = Buffer.from(text?.trim() ?? '', 'hex')
  if (seed.length === 32) return seed
  throw new CrewError(
    'bad-key',
    `${layout.key} is missing or damaged. Restore it, or join afresh from a new home.`,
  )
}
