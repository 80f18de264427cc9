import { lookup } from 'node:dns/promises'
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

export const isLoopback = (address: string): boolean => /^\/(?:ip4\/127\.|ip6\/::1\/)/.test(address)
