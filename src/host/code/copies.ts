import { createHash } from 'node:crypto'
import { constants, createReadStream } from 'node:fs'
import { copyFile, mkdir, rm, stat } from 'node:fs/promises'
import { dirname, join, posix } from 'node:path'
import { z } from 'zod'
import { CrewError, messageOf } from '../../base/errors.ts'
import { limits } from '../../base/limits.ts'
import type { LeaveOut } from './capture.ts'
import type { ObjectFormat } from './commits.ts'
import { isRegular } from './edits.ts'
import { blockerOf, gitPath, inspect, isWithin, onDisk, readable } from './paths.ts'
import { looksSecret } from './secrets.ts'
import type { Copy } from './types.ts'

export const copySchema = z.object({ from: z.string(), to: z.string(), size: z.number(), blob: z.string() })
export type CheckedCopy = z.infer<typeof copySchema>

export async function checkCopy({ from, to: given }: Copy, format: ObjectFormat): Promise<CheckedCopy> {
  const to = posix.normalize(given)
  if (to.includes('\0') || to.split('/').some((part) => /^(|\.|\.\.|\.git)$/i.test(part))) {
    throw badCopy({ from, to: given }, 'the target must be a file inside the worktree and outside .git')
  }
  try {
    const source = await stat(from)
    if (!source.isFile()) throw new Error('it is not a file')
    return { from, to, size: source.size, blob: await blobIdOf(from, source.size, format) }
  } catch (error) {
    throw badCopy({ from, to }, messageOf(error))
  }
}

export async function placeCopy(root: string, copy: Copy): Promise<void> {
  const blocker = blockerOf(root, gitPath(copy.to))
  if (blocker !== undefined) throw badCopy(copy, `${readable(blocker)} is a file or a symbolic link`)
  if (inspect(root, gitPath(copy.to))?.isDirectory()) throw badCopy(copy, 'the target is a folder')
  const target = join(root, copy.to)
  await mkdir(dirname(target), { recursive: true })
  // Removed first, since the snapshot may have put a symbolic link there.
  await rm(target, { force: true })
  await copyFile(copy.from, target, constants.COPYFILE_EXCL)
}

export async function removeCopies(root: string, targets: string[]): Promise<void> {
  for (const to of targets) {
    if (blockerOf(root, gitPath(to)) === undefined) await rm(join(root, to), { recursive: true, force: true })
  }
}

/**
 * Tells `captureTree` what is not the persona's work: copied files under any name, and files that are
 * unchanged since the checkout.
 */
export function notPersonasWork(root: string, copies: CheckedCopy[], format: ObjectFormat): LeaveOut {
  return async (path, tracked) => {
    if (copies.some(({ to }) => isWithin(path, gitPath(to)))) return true
    // An edited copy cannot be recognised by its content, so new files with secret-like names are left out.
    if (copies.length > 0 && !tracked && looksSecret(path)) return true
    const file = tracked && !tracked.entry ? undefined : inspect(root, path)
    if (!file?.isFile()) return false
    const blobs = copies
      .filter(({ size }) => size === file.size && size >= limits.recognisedCopyBytes)
      .map(({ blob }) => blob)
    // Git reports an untouched file as edited if it was committed with line endings that its attributes
    // forbid, so the raw content is compared too.
    if (isRegular(tracked?.before) && tracked.before.mode === tracked.entry?.mode)
      blobs.push(tracked.before.blob)
    return blobs.length > 0 && blobs.includes(await blobIdOf(onDisk(root, path), file.size, format))
  }
}

async function blobIdOf(file: string | Buffer, size: number, format: ObjectFormat): Promise<string> {
  const hash = createHash(format).update(`blob ${size}\0`)
  for await (const chunk of createReadStream(file)) hash.update(chunk)
  return hash.digest('hex')
}

function badCopy({ from, to }: Copy, reason: string): CrewError {
  return new CrewError(
    'bad-copy',
    `Cannot copy ${from} to ${to}: ${reason}. Correct the persona's --copy on its host.`,
  )
}
