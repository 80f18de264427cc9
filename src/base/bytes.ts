import { hash } from 'node:crypto'

/** The same memory as a Buffer, without a copy. */
export function asBuffer(bytes: Uint8Array): Buffer {
  return Buffer.isBuffer(bytes) ? bytes : Buffer.from(bytes.buffer, bytes.byteOffset, bytes.byteLength)
}

export const toHex = (bytes: Uint8Array): string => asBuffer(bytes).toString('hex')
export const fromHex = (hex: string): Buffer => Buffer.from(hex, 'hex')
export const sha256 = (content: Uint8Array | string): string => hash('sha256', content, 'hex')
