import { homedir } from 'node:os'
import { connect } from '../../client/connect.ts'

export type NameKind = 'persona' | 'hosted' | 'recipient' | 'station' | 'role'

/** None if the station does not answer: a Tab is no place for an error. */
export async function namesOf(kind: NameKind, typedHome: string | undefined): Promise<string[]> {
  // The shell has not expanded the line yet.
  const home = typedHome?.replace(/^~(?=\/)/, homedir())
  const crew = await connect({ home }).catch(() => undefined)
  if (!crew) return []
  const [personas, status] = await Promise.all([crew.list(), crew.status()]).finally(() => crew.close())
  const stations = status.stations.map(({ name }) => name)
  const addresses = personas.flatMap(({ name, station }) => [name, `${name}@${station}`])
  const names = {
    persona: addresses,
    hosted: personas.filter(({ station }) => station === status.station).map(({ name }) => name),
    recipient: [...addresses, ...stations.map((name) => `operator@${name}`), 'all'],
    station: stations,
    role: personas.map(({ role }) => role),
  }[kind]
  // Peers chose these, and a shell puts them on its command line unquoted.
  return names.filter((name) => /^[\p{L}\p{N}._@-]+$/u.test(name))
}
