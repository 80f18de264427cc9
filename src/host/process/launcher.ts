import { mkdir } from 'node:fs/promises'
import { join } from 'node:path'
import writeFileAtomic from 'write-file-atomic'
import { packageFile } from '../../base/package-file.ts'

/** Writes `binDir/crewmesh`, so that personas run this station's own crewmesh however it was installed. */
export async function writeLauncher(binDir: string): Promise<void> {
  const command = [process.execPath, packageFile('bin/crewmesh.js')].map(quoted).join(' ')
  await mkdir(binDir, { recursive: true })
  // Atomic, because a persona may be running the old one.
  await writeFileAtomic(join(binDir, 'crewmesh'), `#!/bin/sh\nexec ${command} "$@"\n`, { mode: 0o755 })
}

function quoted(word: string): string {
  return `'${word.replaceAll("'", "'\\''")}'`
}
