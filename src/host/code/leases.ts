import { readdir, rm } from 'node:fs/promises'
import { basename, join } from 'node:path'
import { z } from 'zod'
import { projectSchema } from './checkout.ts'
import { copySchema } from './copies.ts'
import { requireHex } from './paths.ts'
import { readState, replaceFile, unlessMissing } from './state-file.ts'

const leaseSchema = z.object({
  assignment: z.string(),
  project: projectSchema,
  path: z.string(),
  snapshot: z.object({ commit: z.string(), tree: z.string(), base: z.string() }),
  copies: z.array(copySchema),
  hasSetUp: z.boolean().optional(),
  /** The files as set-up left them. */
  setUpTree: z.string().optional(),
  collected: z.object({ commit: z.string(), tree: z.string() }).optional(),
  /** Uncollected work, saved when the folder was given up. */
  savedTree: z.string().optional(),
})

/** An assignment's hold on a folder, with all that is needed to collect its work after a restart. */
export type Lease = z.infer<typeof leaseSchema>

export class Leases {
  readonly #folder: string
  #taken: Promise<Set<string>> | undefined

  constructor(folder: string) {
    this.#folder = folder
  }

  /** The folders in use, those of an earlier run of the station included. */
  taken(): Promise<Set<string>> {
    this.#taken ??= this.#load().catch((error) => {
      this.#taken = undefined
      throw error
    })
    return this.#taken
  }

  read(assignment: string): Promise<Lease | undefined> {
    return readState(this.#fileOf(assignment), leaseSchema)
  }

  write(lease: Lease): Promise<void> {
    return replaceFile(this.#fileOf(lease.assignment), JSON.stringify(lease))
  }

  remove(lease: Lease): Promise<void> {
    return rm(this.#fileOf(lease.assignment), { force: true })
  }

  #fileOf(assignment: string): string {
    return join(this.#folder, `${requireHex(assignment, 'assignment')}.json`)
  }

  async all(): Promise<Lease[]> {
    const leases: Lease[] = []
    for (const name of (await readdir(this.#folder).catch(unlessMissing)) ?? []) {
      const lease = await readState(join(this.#folder, name), leaseSchema)
      if (lease?.assignment === basename(name, '.json')) leases.push(lease)
    }
    return leases
  }

  async #load(): Promise<Set<string>> {
    return new Set((await this.all()).filter(({ savedTree }) => !savedTree).map(({ path }) => path))
  }
}
