import { createPrivateKey, createPublicKey, type KeyObject, sign, verify } from 'node:crypto'
import { LRUCache } from 'lru-cache'
import { fromHex, toHex } from '../base/bytes.ts'

/** A signature made for one purpose is worthless for any other. */
export type Purpose = 'segment' | 'admission' | 'removal'

export interface Identity {
  /** The Ed25519 public key in hex. */
  readonly station: string
  sign(purpose: Purpose, content: Uint8Array): Uint8Array
}

// RFC 8410: what precedes the 32 raw bytes of an Ed25519 key.
const privateKeyPrefix = fromHex('302e020100300506032b657004220420')
const publicKeyPrefix = '302a300506032b6570032100'

const tagged = (purpose: Purpose, content: Uint8Array) =>
  Buffer.concat([Buffer.from(`crewmesh ${purpose}\0`), content])

export function identityFromSeed(seed: Uint8Array): Identity {
  const key = createPrivateKey({ key: Buffer.concat([privateKeyPrefix, seed]), format: 'der', type: 'pkcs8' })
  return {
    station: toHex(createPublicKey(key).export({ format: 'der', type: 'spki' })).slice(
      publicKeyPrefix.length,
    ),
    sign: (purpose, content) => sign(null, tagged(purpose, content), key),
  }
}

const publicKeys = new LRUCache<string, KeyObject>({
  max: 1024,
  memoMethod: (station) =>
    createPublicKey({ key: fromHex(publicKeyPrefix + station), format: 'der', type: 'spki' }),
})

export const isStationId = (text: string): boolean => /^[0-9a-f]{64}$/.test(text)

export function isSignedBy(
  station: string,
  purpose: Purpose,
  content: Uint8Array,
  signature: Uint8Array,
): boolean {
  return isStationId(station) && verify(null, tagged(purpose, content), publicKeys.memo(station), signature)
}
