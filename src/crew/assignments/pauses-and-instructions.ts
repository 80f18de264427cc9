import { type Entry, inLogOrder } from '../../log/entry.ts'
import { type FactsOf, type Filed, kinds } from '../kernel/kinds.ts'
import { operator } from '../kernel/names.ts'
import type { Files } from '../kernel/record-index.ts'
import type { Assignment } from './assignment.ts'

/** The scope of a pause that covers the whole crew. */
export const everything = ''

/** What people have told agents at large: to hold their turns, and how to work on a project. */
export class Directions {
  readonly #files: Files

  constructor(files: Files) {
    this.#files = files
  }

  apply(entry: Entry): void {
    if (entry.actor !== operator) return
    const pause = kinds.pause.of(entry)
    if (pause) this.#files.keepLatest(`pause/${pause.scope}`, entry.station, entry)
    const instructions = kinds.instructions.of(entry)
    if (instructions)
      this.#files.keepLatest(`instructions/${instructions.project?.id ?? ''}`, entry.station, entry)
  }

  /** Each station's latest `shutup` or `resume` in each scope that covers an assignment, oldest first. */
  pausesOn({ id, piece }: Assignment): Filed<FactsOf<typeof kinds.pause>>[] {
    const entries = [everything, piece.origin, id].flatMap((scope) => this.#files.latest(`pause/${scope}`))
    return kinds.pause.among(entries.sort(inLogOrder))
  }

  /** Whether the last word to the whole crew was `shutup`. */
  get isCrewPaused(): boolean {
    return kinds.pause.among(this.#files.latest(`pause/${everything}`)).at(-1)?.facts.paused ?? false
  }

  /** The latest from a trusted station for a project, or for every project. */
  instructions(project: string | undefined, trusts: (station: string) => boolean): Entry | undefined {
    const latest = this.#files
      .latest(`instructions/${project ?? ''}`)
      .findLast(({ station }) => trusts(station))
    return latest?.text ? latest : undefined
  }
}
