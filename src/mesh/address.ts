import { lookup } from 'node:dns/promises'
import { isIP } from 'node:net'
import { networkInterfaces } from 'node:os'
import { CrewError } from '../base/errors.ts'
import { limits } from '../base/limits.ts'

export interface Endpoint {
  host: string
  port: number
}

export const defaultListen = `0.0.0.0:${limits.defaultPort}`

export function parseEndpoint(text: string): Endpoint {
  const [, bracketed, plain, port] = /^(?:\[([^\]]+)\]|([^:\s]*)):(\d{1,5})$/.exec(text.trim()) ?? []
  if (port === undefined || Number(port) > 65535) {
    throw new CrewError('usage', `"${text}" is not HOST:PORT, such as ${defaultListen} or [::1]:0.`)
  }
  return { host: bracketed ?? (plain || '0.0.0.0'), port: Number(port) }
}

export const formatEndpoint = ({ host, port }: Endpoint): string =>
  host.includes(':') ? `[${host}]:${port}` : `${host}:${port}`

export async function listenAddress({ host, port }: Endpoint): Promise<string> {
  const { address, family } = await lookup(host).catch(() => {
    throw new CrewError('cannot-listen', `Cannot listen on ${host}: the name does not resolve.`)
  })
  return `/ip${family}/${address}/tcp/${port}`
}

/** The host and port in a TCP multiaddr. */
export function endpointIn(address: string): Endpoint {
  const [, , host = '', , port] = address.split('/')
  return { host, port: Number(port) }
}

export const isLoopback = (address: string): boolean =>
  /^\/(?:ip4\/127\.|ip6\/::1\/|dns\/localhost\/)/.test(address)

export const isTcp = (address: string): boolean => /^\/(?:ip4|ip6|dns)\/[^/]+\/tcp\/\d+$/.test(address)

export const addressOf = ({ host, port }: Endpoint): string =>
  `/${isIP(host) ? `ip${isIP(host)}` : 'dns'}/${host}/tcp/${port}`

/**
 * Parses the HOST or HOST:PORT that others are to dial. A missing port becomes 0, which stands for the port
 * that the station listens on.
 */
export function parseAnnounced(text: string): Endpoint {
  const typed = text.trim()
  const hasPort = /:\d+$/.test(typed) && !isIP(typed)
  const endpoint = hasPort ? parseEndpoint(typed) : { host: typed.replace(/^\[(.*)\]$/, '$1'), port: 0 }
  const isHost = isIP(endpoint.host)
    ? !/^(?:0\.0\.0\.0|::)$|%/.test(endpoint.host)
    : /^[\w-]+(?:\.[\w-]+)*\.?$/.test(endpoint.host)
  if (isHost) return endpoint
  throw new CrewError(
    'usage',
    `"${text}" is not an address that others can dial, such as box.example.com or 203.0.113.7:7419.`,
  )
}

/** The multiaddrs that an endpoint listens on. A wildcard host expands to the current interfaces. */
export function boundAddresses({ host, port }: Endpoint): string[] {
  if (host !== '0.0.0.0' && host !== '::') return [addressOf({ host, port })]
  return Object.values(networkInterfaces())
    .flatMap((list) => list ?? [])
    .filter(({ family, address }) => (family === 'IPv4' || host === '::') && !address.startsWith('fe80:'))
    .map(({ address }) => addressOf({ host: address, port }))
}
