import type * as Dashboard from '../dashboard/main.ts'

/** By URL, so that no other command loads Ink. */
export async function loadDashboard(): Promise<typeof Dashboard> {
  // Read as they load: React is much slower in development, and Ink draws nothing where it suspects CI.
  const wanted = { NODE_ENV: 'production', CI: 'false' }
  const before = Object.keys(wanted).map((name) => [name, process.env[name]] as const)
  Object.assign(process.env, wanted)
  try {
    return await import(new URL('../../dist/dashboard/main.js', import.meta.url).href)
  } finally {
    for (const [name, value] of before) {
      if (value === undefined) delete process.env[name]
      else process.env[name] = value
    }
  }
}
