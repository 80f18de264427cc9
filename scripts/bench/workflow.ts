import { withCrew } from './crew.ts'
import { elapsedMs, type Figures } from './measure.ts'
import { makeRepository } from './summons.ts'

export const plan = (): Promise<Figures> =>
  withCrew(async (crew) => {
    const laptop = await crew.add('laptop')
    for (const name of ['buildbox', 'attic']) {
      const { client } = await crew.add(name)
      const run = 'sleep 2; echo done > "$(grep -m 1 -x "unit-[0-9]*.txt")"'
      await client.personaAdd({ name: 'forge', role: 'engineer', slots: 3, run })
      await client.message({ to: 'operator@laptop', text: 'forge is there', wait: true })
    }
    const cwd = makeRepository(crew.folder, 200)
    const units = [1, 2, 3, 4, 5].map((number) => ({
      name: `unit-${number}`,
      task: 'Write it',
      files: [`unit-${number}.txt`],
    }))
    const run = async () => {
      const { id } = await laptop.client.planRun({ cwd, content: JSON.stringify({ units }), approve: true })
      const { state } = await laptop.client.planShow({ id, wait: true })
      if (state !== 'done') throw new Error(`the plan is ${state}`)
    }
    return { 'a plan of five independent 2 s units, ms': await elapsedMs(run) }
  })

export const task = (): Promise<Figures> =>
  withCrew(async (crew) => {
    const [laptop, buildbox] = [await crew.add('laptop'), await crew.add('buildbox')]
    await buildbox.client.personaAdd({ name: 'forge', role: 'engineer', run: 'echo more >> notes.txt' })
    await buildbox.client.personaAdd({ name: 'drift', role: 'reviewer', run: 'true' })
    await buildbox.client.message({ to: 'operator@laptop', text: 'they are there', wait: true })
    const cwd = makeRepository(crew.folder, 5000)
    const run = async () => {
      const { id } = await laptop.client.taskNew({ cwd, text: 'Add a note', class: 'trivial' })
      await laptop.client.taskShow({ id, wait: true })
      await laptop.client.taskShip({ id })
    }
    await run()
    return { 'a trivial task from new to shipped, 5,000 files, seen before, ms': await elapsedMs(run) }
  })
