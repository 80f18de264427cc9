import { multiaddr } from '@multiformats/multiaddr'
import { fromHex, sha256, toHex } from '../base/bytes.ts'
import { CrewError } from '../base/errors.ts'
import { Invite as Format } from '../base/generated/wire.ts'
import { encode } from '../base/protobuf.ts'

export interface Invite {
  crew: string
  station: string
  secret: Uint8Array
  addresses: string[]
}

const prefix = 'crewmesh1'
const checksumBytes = 4
const checksumOf = (bytes: Uint8Array) => fromHex(sha256(bytes)).subarray(0, checksumBytes)

export function formatInvite({ crew, station, secret, addresses }: Invite): string {
  const bytes = encode(Format, {
    crew: fromHex(crew),
    station: fromHex(station),
    secret,
    addresses: addresses.map((address) => multiaddr(address).bytes),
  })
  return prefix + Buffer.concat([bytes, checksumOf(bytes)]).toString('base64url')
}

/** Parses an invite, ignoring what pasting adds: line breaks, quotes, and the command or text around it. */
export function parseInvite(text: string): Invite {
  const words = new RegExp(`${[...prefix].join('\\s*')}([\\w\\s-]+)`).exec(text)?.[1]?.split(/\s+/)
  if (!words) {
    throw new CrewError(
      'bad-invite',
      `That is not an invite. One starts with "${prefix}" and comes from \`crewmesh invite\`.`,
    )
  }
  // Add words until the checksum matches. Nothing else tells a wrapped invite from the words after it.
  let encoded = ''
  for (const word of words) {
    encoded += word
    const invite = decodeInvite(encoded)
    if (invite) return invite
  }
  throw new CrewError('bad-invite', 'The invite is damaged or cut short. Copy the whole line again.')
}

function decodeInvite(encoded: string): Invite | undefined {
  const whole = Buffer.from(encoded, 'base64url')
  const bytes = whole.subarray(0, -checksumBytes)
  if (whole.toString('base64url') !== encoded || !checksumOf(bytes).equals(whole.subarray(-checksumBytes)))
    return undefined
  try {
    const { crew, station, secret, addresses } = Format.decode(bytes)
    return {
      crew: toHex(crew),
      station: toHex(station),
      secret,
      addresses: addresses.map((address) => multiaddr(address).toString()),
    }
  } catch {
    return undefined
  }
}
