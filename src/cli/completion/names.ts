import { homedir } from 'node:os'
import { connect } from '../../client/connect.ts'

export type NameKind = 'persona' | 'hosted' | 'recipient' | 'station' | 'role'

/**
 * Lists the names of one kind. Returns none if no station can be reached, since Tab must not print errors.
 */
export async function namesOf(kind: NameKind, typedHome: string | undefined): Promise<string[]> {
  // The shell passes the line unexpanded, so a leading ~ is expanded here.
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
  // Peers choose these names and the shell inserts them unquoted, so only plain names are offered.
  return names.filter((name) => /^[\p{L}\p{N}._@-]+$/u.test(name))
}
