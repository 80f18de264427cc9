import { createHash, type Hash, randomUUID } from 'node:crypto'
import { createReadStream, existsSync } from 'node:fs'
import { link, mkdir, readdir, rename, rm, stat, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import type { Blob } from '../base/generated/records.ts'
import { limits } from '../base/limits.ts'
import { LiveFile, syncToDisk } from './live-file.ts'
import { countTowardsScavenge } from './scavenge.ts'
import { Traffic } from './traffic.ts'

export async function* readFrom(
  file: string,
  start = 0,
  end = Number.POSITIVE_INFINITY,
): AsyncGenerator<Buffer> {
  for await (const chunk of createReadStream(file, {
    start,
    end: end - 1,
    highWaterMark: limits.blobChunkBytes,
  })) {
    yield chunk
    countTowardsScavenge(chunk.length)
  }
}

/** The SHA-256 of a file, or of its first `bytes`. It is not yet digested, so more can be added. */
export async function hashOf(file: string, bytes?: number): Promise<Hash> {
  const hash = createHash('sha256')
  if (bytes !== 0) for await (const chunk of readFrom(file, 0, bytes)) hash.update(chunk)
  return hash
}

/** Blobs, which are files named by their SHA-256, and the partial and live files that will become blobs. */
export class BlobStore {
  readonly traffic = new Traffic()
  readonly #folder: string
  readonly #live = new Map<string, LiveFile>()

  private constructor(folder: string) {
    this.#folder = folder
  }

  static async open(folder: string): Promise<BlobStore> {
    await rm(join(folder, 'new'), { recursive: true, force: true })
    for (const part of ['live', 'partial', 'new']) await mkdir(join(folder, part), { recursive: true })
    return new BlobStore(folder)
  }

  path(hash: string): string {
    return join(this.#folder, hash)
  }

  has(hash: string): boolean {
    return /^[0-9a-f]{64}$/.test(hash) && existsSync(this.path(hash))
  }

  /** Where a download is written until it is complete. The file survives lost links and restarts. */
  partialPath(hash: string): string {
    return join(this.#folder, 'partial', hash)
  }

  livePath(id: string): string {
    return join(this.#folder, 'live', id)
  }

  /** A fresh path for a file that is to become a blob. Files left there are removed at the next start. */
  newPath(): string {
    return join(this.#folder, 'new', randomUUID())
  }

  /** Makes a file's content a durable blob. The file itself stays, for the caller to remove. */
  async keep(file: string, knownHash?: string): Promise<Blob> {
    const [hash, { size }] = await Promise.all([
      knownHash ?? hashOf(file).then((running) => running.digest('hex')),
      stat(file),
      syncToDisk(file),
    ])
    // Link and then rename, so that this copy replaces any older one, which may be damaged.
    const second = this.newPath()
    await link(file, second)
    await rename(second, this.path(hash))
    await syncToDisk(this.#folder)
    return { hash, bytes: size }
  }

  /** Makes a file's content a blob, and removes the file. */
  async take(file: string, knownHash?: string): Promise<Blob> {
    const blob = await this.keep(file, knownHash)
    await rm(file)
    return blob
  }

  /** Every file of a blob, whole, partial or damaged, with the blob's hash. */
  async files(): Promise<{ hash: string; path: string }[]> {
    const folders = [this.#folder, join(this.#folder, 'partial')]
    const paths = await Promise.all(
      folders.map(async (folder) =>
        (await readdir(folder)).map((name) => ({ hash: name.slice(0, 64), path: join(folder, name) })),
      ),
    )
    return paths.flat().filter(({ hash }) => hash.length === 64)
  }

  holdsAny(hash: string): boolean {
    return this.#pathsOf(hash).some(existsSync)
  }

  async remove(hash: string): Promise<void> {
    for (const path of this.#pathsOf(hash)) await rm(path, { force: true })
  }

  #pathsOf(hash: string): string[] {
    return [this.path(hash), `${this.path(hash)}.damaged`, this.partialPath(hash)]
  }

  /** Renames a blob that no longer matches its hash. The file is not deleted, as it may be the only copy. */
  async setAsideIfDamaged(hash: string): Promise<void> {
    if (!this.has(hash)) return
    const path = this.path(hash)
    // Another reader may be setting it aside at the same moment.
    const found = await hashOf(path).catch(() => undefined)
    if (found && found.digest('hex') !== hash) await rename(path, `${path}.damaged`).catch(() => {})
  }

  /**
   * Starts a live file under the id that `announce` returns. A placeholder is written first, so that
   * `abandoned` still lists something after a crash between the announcement and the file's creation.
   */
  async startLive(announce: () => Promise<string>): Promise<{ id: string; file: LiveFile }> {
    const placeholder = this.livePath(randomUUID())
    await writeFile(placeholder, '')
    const id = await announce()
    const file = new LiveFile(this.livePath(id))
    this.#live.set(id, file)
    await rm(placeholder)
    return { id, file }
  }

  live(id: string): LiveFile | undefined {
    return this.#live.get(id)
  }

  async dropLive(id: string): Promise<void> {
    this.#live.delete(id)
    await rm(this.livePath(id), { force: true })
  }

  /** The ids of files that were still being written when the station last went down. */
  async abandoned(): Promise<string[]> {
    return (await readdir(join(this.#folder, 'live'))).filter((id) => !this.#live.has(id))
  }
}
