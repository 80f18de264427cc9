import { fromHex, sha256 } from '../../src/base/bytes.ts'
import { Envelope, SignedPart } from '../../src/base/generated/log.ts'
import { encode } from '../../src/base/protobuf.ts'
import type { Draft, Segment } from '../../src/log/segment.ts'
import type { Content } from '../../src/log/session.ts'
import type { SimulatedStation } from '../support/simulated-station.ts'

/** A record of a kind that no view knows. */
export const note = (text: string): Draft => ({
  kind: 900,
  actor: 'operator',
  assignment: '',
  facts: new Uint8Array(),
  text,
})

/** Writes one segment for each text. */
export async function writeEach(station: SimulatedStation, texts: string[]): Promise<Segment[]> {
  const segments: Segment[] = []
  for (const text of texts) segments.push((await station.write(note(text))).segment)
  return segments
}

/** What a forwarder can do without the author's key. */
export const withEnvelope = (bytes: Uint8Array, changes: Partial<Envelope>): Uint8Array =>
  encode(Envelope, { ...Envelope.decode(bytes), ...changes })

export const stripped = (bytes: Uint8Array) => withEnvelope(bytes, { bodies: [] })

/** A changed segment with a valid signature. `extra` is appended to the signed part, like a new field. */
export function signedAgain(
  author: SimulatedStation,
  segment: Segment,
  changes: Partial<SignedPart>,
  extra: Uint8Array = new Uint8Array(),
): Uint8Array {
  const signed = Buffer.concat([encode(SignedPart, { ...segment.signed, ...changes }), extra])
  const signature = author.identity.sign('segment', fromHex(sha256(signed)))
  return withEnvelope(segment.bytes, { signed, signature })
}

/** For `Wire.alter`: changes the segments in every frame that carries any. */
export const alteringSegments =
  (change: (bytes: Uint8Array, isLast: boolean) => Uint8Array) =>
  (content: Content): Content => {
    if (content.$case !== 'run' && content.$case !== 'push' && content.$case !== 'bodies') return content
    const segments = content.value.segments.map((bytes, index, all) =>
      change(bytes, index === all.length - 1),
    )
    return { $case: content.$case, value: { segments } }
  }
