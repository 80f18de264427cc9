import { randomBytes } from 'node:crypto'
import { chmod, mkdir, readdir, readFile } from 'node:fs/promises'
import { join } from 'node:path'
import writeFileAtomic from 'write-file-atomic'
import { z } from 'zod'
import { CrewError, codeOf, messageOf } from '../../base/errors.ts'
import { type HomeLayout, homeLayout } from '../../base/home.ts'

export const homeFormat = 1

const settingsShape = z.looseObject({
  format: z.number(),
  listen: z.string(),
  announce: z.array(z.string()).optional(),
  mdns: z.boolean().optional(),
  keepDays: z.number().min(1).optional(),
  muxers: z
    .array(z.enum(['yamux', 'mplex']))
    .min(1)
    .optional(),
})
export type Settings = z.infer<typeof settingsShape>

/**
 * Creates the home, private to this user. Refuses a folder that is not a home but holds files with names that
 * a station uses.
 */
export async function prepareHome(home: string): Promise<void> {
  await mkdir(home, { recursive: true, mode: 0o700 })
  const present = (await readdir(home)).map((name) => join(home, name))
  // `log` and `logFile` are created before the key, so a concurrent start may already have made them.
  const { log, logFile, ...later } = homeLayout(home)
  const clash = Object.values(later).find((path) => present.includes(path))
  if (clash && !present.includes(later.key) && !present.includes(later.settings)) {
    throw new CrewError(
      'home-in-use',
      `${home} is not a station's home, yet holds ${clash}. Give --home a new folder.`,
    )
  }
  await chmod(home, 0o700)
}

export async function readIfPresent(path: string): Promise<string | undefined> {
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

/** Reads the seed of the station's key. Set `mayCreate` only for a home that holds no log yet. */
export async function loadSeed(layout: Pick<HomeLayout, 'key'>, mayCreate: boolean): Promise<Uint8Array> {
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

export interface WithKeepTime {
  /** How long old code, screens and large reports are kept. */
  keepMs: number
}
