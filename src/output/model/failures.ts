import type { Output } from '../../client/types.ts'

/** A line for each background job that keeps failing. A station that has not restarted since an upgrade lists none. */
export const failuresIn = ({ failing = [] }: Output<'status'>): string[] =>
  failing.map(
    ({ job, error, attempts }) =>
      `Could not ${job} (${attempts} attempts): ${error.replace(/\s+/g, ' ').trim()}`,
  )
