import { dirname } from 'node:path'
import { afterEach, expect, test, vi } from 'vitest'
import { personaEnvironment } from '../../src/host/process/index.ts'

const environment = (passed: string[], extra = {}) =>
  personaEnvironment({ passed, extra, binDir: '/crew/bin' })

afterEach(() => vi.unstubAllEnvs())

test.each(['ANTHROPIC_API_KEY', 'CLAUDECODE', 'GIT_DIR', 'SSH_AUTH_SOCK', 'LC_TOKEN', 'CREWMESH_HOME'])(
  '%s reaches a persona only if it is passed',
  (name) => {
    vi.stubEnv(name, 'private')
    expect(environment([])).not.toHaveProperty(name)
    expect(environment([name])).toHaveProperty(name, 'private')
  },
)

test("passed values override inherited ones, and the station's own override both", () => {
  vi.stubEnv('HOME', '/home/ada')
  vi.stubEnv('TZ', 'UTC')
  const result = environment(['TZ=Asia/Tokyo', 'EMPTY=', 'QUERY=a=b', 'TOKEN=forged'], { TOKEN: 'real' })
  expect(result).toMatchObject({
    HOME: '/home/ada',
    TZ: 'Asia/Tokyo',
    EMPTY: '',
    QUERY: 'a=b',
    TOKEN: 'real',
  })
})

test('PATH begins with the launcher and ends with this Node, even if a persona sets its own', () => {
  vi.stubEnv('PATH', '/station/bin')
  expect(environment([]).PATH).toBe(`/crew/bin:/station/bin:${dirname(process.execPath)}`)
  expect(environment(['PATH=/own/bin']).PATH).toBe(`/crew/bin:/own/bin:${dirname(process.execPath)}`)
})

test('a passed name that the station lacks is refused by name', () => {
  vi.stubEnv('DEPLOY_KEY', undefined)
  expect(() => environment(['DEPLOY_KEY'])).toThrow(
    expect.objectContaining({ code: 'missing-variable', message: expect.stringContaining('DEPLOY_KEY') }),
  )
})
