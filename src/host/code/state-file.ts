import { randomUUID } from 'node:crypto'
import { mkdir, readFile, rename, writeFile } from 'node:fs/promises'
import { dirname, join } from 'node:path'
import type { z } from 'zod'
import { codeOf } from '../../base/errors.ts'

/** For `.catch`, where a missing file is an answer rather than an error. */
export function unlessMissing(error: unknown): undefined {
  if (codeOf(error) === 'ENOENT') return undefined
  throw error
}

export async function makePrivateFolder(path: string): Promise<void> {
  await mkdir(path, { recursive: true, mode: 0o700 })
}

/** Replaces a file atomically. A crash leaves the old contents or the new, and no lock to clear. */
export async function replaceFile(path: string, contents: string): Promise<void> {
  await makePrivateFolder(dirname(path))
  // Git passes over names that start with a dot when it lists refs.
  const draft = join(dirname(path), `.${randomUUID()}`)
  await writeFile(draft, contents, { mode: 0o600, flush: true })
  await rename(draft, path)
}

/** Reads a JSON file. Undefined if it is missing or does not match the schema. */
export async function readState<T>(path: string, schema: z.ZodType<T>): Promise<T | undefined> {
  const text = await readFile(path, 'utf8').catch(unlessMissing)
  try {
    return text === undefined ? undefined : schema.parse(JSON.parse(text))
  } catch {
    return undefined
  }
}
