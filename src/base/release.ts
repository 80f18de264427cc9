import { readFileSync } from 'node:fs'
import { packageFile } from './package-file.ts'

const manifest = readFileSync(packageFile('package.json'), 'utf8')
export const release = (JSON.parse(manifest) as { version: string }).version
