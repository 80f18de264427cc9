import { randomUUID } from 'node:crypto'
import { mkdir, rename, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { packageFile } from './package-file.ts'

/** Writes `binDir/crewmesh`, so that personas run this station's own crewmesh however it was installed. */
export async function writeLauncher(binDir: string): Promise<void> {
  const command = [process.execPath, packageFile('bin/crewmesh.js')].map(quoted).join(' ')
  // Renamed into place, because a persona may be running the old one.
  const draft = join(binDir, `.crewmesh-${randomUUID()}`)
  await mkdir(binDir, { recursive: true })
  await writeFile(draft, `#!/bin/sh\nexec ${command} "$@"\n`, { mode: 0o755 })
  await rename(draft, join(binDir, 'crewmesh'))
}

function quoted(word: string): string {
  return `'${word.replaceAll("'", "'\\''")}'`
}
