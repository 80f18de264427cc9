// Relies on the wording of libp2p's errors. Its transport manager reports every failure to listen in the
// message of one new error, with no code or cause. If the wording changes, the user is shown libp2p's own
// text, and a port in use is reported as `cannot-listen` rather than `port-taken`.
import { CrewError, messageOf } from '../../base/errors.ts'

/** The system's code, such as EADDRINUSE, in an error from starting libp2p. */
export const systemCodeIn = (error: unknown): string | undefined =>
  /\bE[A-Z]{4,}\b/.exec(messageOf(error))?.[0]

/** Why a dial failed, in words that follow the address: "refused the connection". */
export function describeDialError(error: unknown): string {
  if (error instanceof CrewError) return error.message
  const message = messageOf(error)
  if (message.includes('ECONNREFUSED')) return 'refused the connection'
  if (/ENOTFOUND|EAI_/.test(message)) return 'is a name that does not resolve'
  if (/E(?:NET|HOST)UNREACH/.test(message)) return 'has no route from here'
  return /abort|time/i.test(message) ? 'did not answer' : `failed (${message})`
}
