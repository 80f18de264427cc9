import { createRequire } from 'node:module'

export const release = (createRequire(import.meta.url)('../../package.json') as { version: string }).version
