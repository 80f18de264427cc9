import { execFileSync } from 'node:child_process'
import { mkdtempSync, readdirSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join, resolve } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import { writeLauncher } from '../../src/host/process/index.ts'

test("the launcher hands its arguments to this package's command, whatever Node's path holds", async () => {
  const folder = mkdtempSync(join(tmpdir(), `crewmesh it's "$odd" `))
  const { execPath } = process
  onTestFinished(() => {
    process.execPath = execPath
    rmSync(folder, { recursive: true })
  })
  process.execPath = join(folder, 'node')
  writeFileSync(process.execPath, `#!/bin/sh\nprintf '%s|' "$@"\n`, { mode: 0o755 })
  const binDir = join(folder, 'bin')

  await Promise.all([writeLauncher(binDir), writeLauncher(binDir)])

  const printed = execFileSync(join(binDir, 'crewmesh'), ['two words', '', '$HOME'], { encoding: 'utf8' })
  expect(printed).toBe(`${resolve(import.meta.dirname, '../../bin/crewmesh.js')}|two words||$HOME|`)
  expect(readdirSync(binDir)).toEqual(['crewmesh'])
})
