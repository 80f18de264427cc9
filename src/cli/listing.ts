import { limits } from '../base/limits.ts'
import { faint, type Line } from '../output/model/lines.ts'
import type { Invocation } from './invocation.ts'

/** The limit to pass for all rows, where an operation would otherwise apply a default limit. */
export const noLimit = 2 ** 31 - 1

interface Listing<Row> {
  limit: number | undefined
  /** Fetches rows oldest first, or best first if `isRanked`. */
  fetch(limit: number | undefined): Promise<Row[]>
  isRanked?: boolean
  /** What to say if there are no rows. */
  none: string
  lines(rows: Row[]): Line[] | Promise<Line[]>
}

/**
 * Prints a listing. Without a limit, --json gets every row, and people get a screenful and a note that there
 * are more.
 */
export async function showListing<Row>(cli: Invocation, listing: Listing<Row>): Promise<void> {
  const { limit, fetch, isRanked } = listing
  if (cli.json || limit) return showRows(cli, await fetch(limit), listing)
  const rows = await fetch(limits.recentRows + 1)
  await showRows(cli, isRanked ? rows.slice(0, limits.recentRows) : rows.slice(-limits.recentRows), listing)
  if (rows.length > limits.recentRows) {
    const which = `${isRanked ? 'best' : 'latest'} ${limits.recentRows}`
    await cli.note(faint(`These are the ${which}. See more with --limit N, or all with --json.`))
  }
}

export function showRows<Row>(
  cli: Invocation,
  rows: Row[],
  { none, lines }: Pick<Listing<Row>, 'none' | 'lines'>,
): Promise<void> {
  return cli.show(rows, () => (rows.length > 0 ? lines(rows) : [none]))
}
