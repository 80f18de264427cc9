import { describe, expect, test } from 'vitest'
import { kinds, theOperator } from '../../src/crew/kernel/kinds.ts'
import { resolveRecipients } from '../../src/crew/mail/recipients.ts'
import { candidatesFor, leastBusy } from '../../src/crew/personas/choose-host.ts'
import { ownersOf } from '../../src/crew/personas/ownership.ts'
import type { Persona } from '../../src/crew/personas/personas.ts'
import { advert, as, otherProject, project, summons } from '../support/drafts.ts'
import { SimulatedCrew } from '../support/simulated-crew.ts'

describe('owners', () => {
  const owning = {
    api: 'src/api/**',
    auth: './src/api/auth/',
    docs: '**/*.md',
    shop: 'app/(shop)/[id]/**',
    web: 'web/*.{ts,tsx}',
  }
  const personas = Object.entries(owning).map(([name, glob]) => ({
    ...advert({ name, owns: [{ name, globs: [glob] }] }),
    station: '',
  }))

  test.each([
    ['API', ['api']],
    ['src/api', ['api']],
    ['src/api/.env', ['api']],
    ['src/api/auth/login.ts', ['auth']],
    ['src/api/README.md', ['api']],
    ['.github/notes.md', ['docs']],
    ['app/(shop)/[id]/page.tsx', ['shop']],
    ['web/main.tsx', ['web']],
    ['web/deep/main.tsx', []],
    ['src/apiary/bee.ts', []],
  ])('%s belongs to %j', (path, names) => {
    expect(ownersOf(personas, path, path).map(({ name }) => name)).toEqual(names)
  })
})

/** Forge is on desk and buildbox; harbor, on buildbox alone, works on another project and takes no strangers. */
async function story() {
  const crew = await SimulatedCrew.of('laptop', 'desk', 'buildbox')
  const { world, laptop, desk, buildbox } = crew
  await desk.write(kinds.persona.draft(advert()))
  await desk.write(kinds.persona.draft(advert({ name: 'retired' })))
  await desk.write(kinds.persona.draft(advert({ name: 'retired', removed: true })))
  await buildbox.write(kinds.persona.draft(advert({ allowed: [laptop.id] })))
  await buildbox.write(kinds.persona.draft(advert({ name: 'harbor', project: otherProject, asks: false })))
  await world.meet(...world.stations)
  const resolve = (list: string, actor = theOperator, { crew } = laptop) =>
    resolveRecipients(crew, actor, list).to.map(({ name, station, assignment }) =>
      `${crew.roster.address(name, station)} ${assignment}`.trim(),
    )
  return { ...crew, resolve }
}

const coded = (code: string, words = '') =>
  expect.objectContaining({ code, message: expect.stringContaining(words) })

describe('recipients', () => {
  test('a list is read whatever its case and spacing, and names nobody twice', async () => {
    const { resolve } = await story()
    expect(resolve(' Harbor, operator@DESK,harbor@buildbox,')).toEqual(['harbor@buildbox', 'operator@desk'])
  })

  test.each([
    ['harbor,forje', 'unknown-name', 'forge@desk'],
    ['harbor@desk', 'unknown-name', 'harbor@buildbox'],
    ['retired', 'unknown-name', 'operator@laptop'],
    ['forge', 'ambiguous', 'forge@buildbox, forge@desk'],
    ['operator', 'ambiguous', 'operator@desk'],
    [' , ', 'usage', 'recipient'],
  ])('"%s" is refused as %s, naming %s', async (list, code, words) => {
    const { resolve } = await story()
    expect(() => resolve(list)).toThrow(coded(code, words))
  })

  test('once laptop has summoned forge, the name means that assignment, and "operator" means laptop to it', async () => {
    const { world, laptop, desk, buildbox, resolve } = await story()
    const { id } = await laptop.write(summons(buildbox))
    await desk.write(summons(buildbox))
    await buildbox.write(
      kinds.acceptance.draft({ assignment: id, runtime: 'command', family: '', model: '' }),
    )
    await world.meet(...world.stations)
    const forge = as('forge', id)
    expect(resolve('forge')).toEqual([`forge@buildbox ${id}`])
    expect(resolve('operator', forge, buildbox)).toEqual(['operator@laptop'])
    expect(resolve('all')).toEqual(['operator@desk', 'operator@buildbox', `forge@buildbox ${id}`])
    expect(resolve('all', forge, buildbox)).toEqual(['operator@laptop', 'operator@desk', 'operator@buildbox'])
  })
})

describe('hosts', () => {
  test('a persona of another project, or one that takes no summons from here, is refused by name', async () => {
    const { laptop } = await story()
    const summon = (id: string) => () => candidatesFor(laptop.crew, { persona: 'harbor', project: id })
    expect(summon(project.id)).toThrow(coded('other-project', otherProject.name))
    expect(summon(otherProject.id)).toThrow(coded('not-allowed', 'harbor@buildbox'))
  })

  test('online comes before allowed, and allowed before idle', async () => {
    const { laptop, desk, buildbox } = await story()
    const candidates = candidatesFor(laptop.crew, { role: 'tester', project: project.id })
    const loadOf = ({ station }: Persona) => Number(station === buildbox.id)
    const choose = (self: string, offline = '') =>
      leastBusy(candidates, { self, loadOf, isOnline: (id) => id !== offline })?.station
    expect([choose(laptop.id, buildbox.id), choose(laptop.id), choose('a newcomer')]).toEqual([
      desk.id,
      buildbox.id,
      desk.id,
    ])
  })
})
