import { execFile } from 'node:child_process'
import { readdirSync, readFileSync } from 'node:fs'
import { promisify } from 'node:util'
import { expect, test } from 'vitest'
import { schemas } from '../../scripts/generate-schemas.ts'

test.each(readdirSync('examples').filter((name) => name.endsWith('.yaml')))(
  'the example %s runs',
  async (name) => {
    const { stdout } = await promisify(execFile)(process.execPath, [
      'examples/try.js',
      `examples/${name}`,
      '--yes',
    ])
    expect(stdout).toMatch(/What remains\nNothing\..*stand-in for atlas/s)
    expect(stdout.includes('diff --git')).toBe(name !== 'research-swarm.yaml')
    expect(/^commands? +node --test/im.test(stdout)).toBe(name === 'new-tool.yaml')
  },
)

test('the schemas are current; if not, run `npm run generate`', () => {
  for (const { file, text } of schemas) expect(readFileSync(file, 'utf8')).toBe(text)
})
