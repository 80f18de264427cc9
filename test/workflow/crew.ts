import { expect } from 'vitest'
import { makeProject } from '../assignments/project.ts'
import { runCli } from '../support/cli.ts'
import { converged, type TestStation } from '../support/stations.ts'

export const checked = { 'crewmesh.yaml': 'checks: [test]\n', 'a.txt': 'a\n' }
export const tester = { name: 'test', role: 'tester', run: '! grep -r BUG *.txt' }
export const reviewer = (name: string, family: string, run = 'true') => ({
  name,
  role: 'reviewer',
  family,
  run,
})
export const engineer = (run: string, name = 'forge') => ({ name, role: 'engineer', run })

/** A project on the first station, and personas on whichever is paired with them. */
export async function workOn(
  home: TestStation,
  files: Record<string, string>,
  ...hosted: [TestStation, ...object[]][]
) {
  for (const [host, ...personas] of hosted)
    for (const persona of personas) await host.client.personaAdd(persona)
  await converged(home, ...hosted.map(([host]) => host))
  const project = makeProject(files)
  const { cwd } = project
  return {
    ...project,
    commit(path: string, content: string) {
      project.write(path, content)
      project.git('add', path)
      project.git('commit', '-m', `Change ${path}`)
    },
    cli: (...args: string[]) => runCli(args, { home: home.home, cwd }),
    newTask: async (more = {}) =>
      (await home.client.taskNew({ cwd, text: 'Mend it', class: 'trivial', ...more })).id,
    task: (id: string) => home.client.taskShow({ id, wait: true, timeoutMs: 60_000 }),
    newPlan: async (...units: object[]) =>
      (await home.client.planRun({ cwd, content: JSON.stringify({ units }), approve: true })).id,
    plan: (id: string) => home.client.planShow({ id, wait: true, timeoutMs: 60_000 }),
  }
}

export const statesOf = (items: { name: string; state: string }[]) =>
  Object.fromEntries(items.map(({ name, state }) => [name, state]))

export const mailOf = async ({ client }: TestStation) =>
  (await client.inbox({ all: true })).map(({ text }) => text).join('\n')

export async function expectClosed(
  attempt: Promise<{ status: number | null; stderr: string }>,
  cause: RegExp,
) {
  expect(await attempt).toMatchObject({ status: 3, stderr: expect.stringMatching(cause) })
}
