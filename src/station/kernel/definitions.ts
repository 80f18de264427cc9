import type { Definitions } from '../../host/definitions.ts'

export interface WithDefinitions {
  /** The personas that this station hosts. */
  definitions: Definitions
}
