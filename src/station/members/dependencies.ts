import type { Admission } from '../../base/generated/records.ts'
import type { Readiness } from '../../crew/assignments/readiness.ts'
import type { Identity } from '../../log/identity.ts'
import type { Replicator } from '../../log/replicator.ts'

export interface WithIdentity {
  identity: Identity
}

export interface WithReplication {
  replicator: Replicator
  readiness: Readiness
  /** Stands in for the roster while the log lacks it: during a join, or after damage. */
  fallback: { credentials: Admission[]; addresses: Record<string, string[]> }
}
