import type { Parts } from '../parts.ts'
import type { Postmaster } from '../postmaster.ts'

/** What running an assignment takes. */
export interface Hosting extends Parts {
  postmaster: Postmaster
}
