import { isDeepStrictEqual } from 'node:util'
import { CrewError } from '../../base/errors.ts'

export function expectEqual(what: string, seen: unknown, expected: unknown): void {
  if (isDeepStrictEqual(seen, expected)) return
  throw new CrewError(
    'demo-failed',
    `For ${what}, the demo expected ${JSON.stringify(expected)} and saw ${JSON.stringify(seen)}.`,
  )
}
