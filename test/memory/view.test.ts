import fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import { limits } from '../../src/base/limits.ts'
import { kinds } from '../../src/crew/kernel/kinds.ts'
import { forEachText, revisePostings, termsStarting } from '../../src/crew/memory/search/postings.ts'
import { searchTerms } from '../../src/crew/memory/search/terms.ts'
import { originOf } from '../../src/crew/memory/view.ts'
import { memory, otherProject, project } from '../support/drafts.ts'
import { tries } from '../support/effort.ts'
import { SimulatedCrew } from '../support/simulated-crew.ts'
import type { SimulatedStation } from '../support/simulated-station.ts'

async function recall(
  { crew, environment }: SimulatedStation,
  text = '',
  projectId?: string,
): Promise<string[]> {
  const index = crew.memory.index('forge')
  return index
    .recall({ text, projects: projectId && [projectId], limit: 99, nowMs: environment.now() })
    .map(({ entry }) => entry.text)
}

async function changeTo({ crew }: SimulatedStation, id: string) {
  const named = await crew.find('memory', kinds.memory, id)
  return { persona: 'forge', origin: originOf(named), replaces: crew.memory.targetsOf(named).replaces }
}

const edit = async (station: SimulatedStation, id: string, text: string) =>
  station.write(memory(text, await changeTo(station, id)))
const forget = async (station: SimulatedStation, id: string) =>
  station.write(kinds.forgetting.draft(await changeTo(station, id)))

/** All three hold one memory, and are apart. */
async function story() {
  const crew = await SimulatedCrew.of('laptop', 'desk', 'attic')
  const { id } = await crew.laptop.write(memory('original'))
  await crew.world.meet(...crew.world.stations)
  return { ...crew, id }
}

describe('changes', () => {
  test("desk's edit wins, though its clock is a day slow", async () => {
    const { world, laptop, desk, id } = await story()
    desk.environment.skewMs = -86_400_000
    await edit(desk, id, 'edited')
    await world.meet(laptop, desk)
    expect(await recall(laptop)).toEqual(['edited'])
  })

  test('laptop and desk edit at once; both stay until an edit that has seen both', async () => {
    const { world, laptop, desk, id } = await story()
    await edit(laptop, id, 'by laptop')
    await edit(desk, id, 'by desk')
    await world.meet(laptop, desk)
    for (const station of [laptop, desk]) expect(await recall(station)).toEqual(['by desk', 'by laptop'])
    await edit(desk, id, 'merged')
    await world.meet(laptop, desk)
    expect(await recall(laptop)).toEqual(['merged'])
  })

  test('one of two concurrent edits can be forgotten by its own id', async () => {
    const { world, laptop, desk, id } = await story()
    const unwanted = await edit(laptop, id, 'by laptop')
    await edit(desk, id, 'by desk')
    await world.meet(laptop, desk)
    await forget(desk, unwanted.id)
    expect(await recall(desk)).toEqual(['by desk'])
  })

  test('what desk forgot stays gone on attic, which gets the forgetting but not the edit before it', async () => {
    const { world, laptop, desk, attic, id } = await story()
    await edit(laptop, id, 'edited')
    await world.meet(laptop, desk)
    await attic.take([(await forget(desk, id)).segment.bytes])
    expect(await recall(attic)).toEqual([])
    await world.meet(attic, laptop, desk)
    for (const station of world.stations) expect(await recall(station)).toEqual([])
  })

  test('laptop forgets what desk is editing; the new words, which laptop never saw, stay', async () => {
    const { world, laptop, desk, id } = await story()
    await edit(desk, id, 'new words')
    await forget(laptop, id)
    await world.meet(laptop, desk)
    expect(await recall(laptop)).toEqual(['new words'])
  })

  test('erased text can no longer be found', async () => {
    const { world, laptop, id } = await story()
    expect(await recall(laptop, 'original')).toEqual(['original'])
    await world.timeline.finish(laptop.log.erase([id]))
    expect(await recall(laptop, 'original')).toEqual([])
  })
})

describe('recall', () => {
  test('pinned comes first, then the better match, then priority; other projects are left out', async () => {
    const { desk } = await SimulatedCrew.of('desk')
    await desk.write(memory('cache pinned', { pinned: true, priority: 1 }))
    await desk.write(memory('cache token', { project }))
    await desk.write(memory('cache urgent', { priority: 9 }))
    await desk.write(memory('cache plain'))
    await desk.write(memory('cache elsewhere', { project: otherProject }))
    await desk.write(memory('unrelated'))
    expect(await recall(desk, 'cache token', project.id)).toEqual([
      'cache pinned',
      'cache token',
      'cache urgent',
      'cache plain',
    ])
  })

  test('forgotten memories do not upset the ranking of the rest', async () => {
    const { desk } = await SimulatedCrew.of('desk')
    await desk.write(memory('cache token'))
    await desk.write(memory('token'))
    const forgotten = []
    for (let count = 0; count < 20; count++) forgotten.push(await desk.write(memory('cache')))
    await recall(desk)
    for (const { id } of forgotten) await forget(desk, id)
    expect(await recall(desk, 'cache token')).toEqual(['cache token', 'token'])
  })

  const shared = (query: string, text: string) =>
    searchTerms(query).filter((term) => searchTerms(text).includes(term))

  test.each([
    ['deploying', 'we deployed it'],
    ['token', 'call refreshAuthToken first'],
    ['refresh_auth_token', 'refreshAuthToken'],
    ['server', 'HTTPServer'],
    ['auth', 'see src/api/auth.ts'],
    ['cafe', 'CAFÉ'],
    ['re\u0301sume\u0301', 'résumé'],
    ['api', 'ＡＰＩ'],
    ['東京', '明日は東京へ行く'],
    ['캐시', '캐시를 비우세요'],
    ['КЭШ', 'очистить кэш'],
  ])('"%s" finds "%s"', (query, text) => {
    expect(shared(query, text)).toEqual(searchTerms(query).filter((term) => !term.endsWith(' ')))
    expect(shared(query, text)).not.toEqual([])
  })

  test.each([
    ['what is the plan', 'the cache is cold'],
    ['か', 'が'],
  ])('"%s" does not find "%s"', (query, text) => {
    expect(shared(query, text)).toEqual([])
  })
})

describe('the saved index', () => {
  test('finds every memory across pages, after edits and a restart', async () => {
    const { world, desk } = await SimulatedCrew.of('desk')
    const texts = Array.from({ length: limits.indexPageMemories + 9 }, (_, index) => `common n${index}z`)
    const [first] = await world.timeline.finish(
      Promise.all(texts.map((text) => desk.log.append(memory(text)))),
    )
    await edit(desk, first.id, 'changed')
    await world.timeline.finish(desk.restart())
    expect(await recall(desk, 'n0z')).toEqual([])
    expect(await recall(desk, 'changed')).toEqual(['changed'])
    for (const text of [texts[1], texts.at(-1)]) expect((await recall(desk, text))[0]).toBe(text)
    expect(await recall(desk, 'n100')).toHaveLength(11)
  })

  test('postings give back exactly the terms of the texts that are kept', () => {
    const texts = fc.array(
      fc.array(fc.string({ unit: fc.constantFrom('a', 'b', '1', '東', ' '), minLength: 1, maxLength: 3 })),
      { maxLength: 40 },
    )
    fc.assert(
      fc.property(texts, texts, fc.constantFrom('a', 'ab', '1', '東', 'z'), (earlier, later, start) => {
        const isKept = earlier.map((_, slot) => slot % 3 > 0)
        const postings = revisePostings(revisePostings('', [], earlier), isKept, later)
        const found: string[] = []
        for (const [term, list] of termsStarting(postings, start))
          forEachText(list, (slot, count) => found.push(...Array(count).fill(`${slot}/${term}`)))
        const expected = [...earlier.filter((_, slot) => isKept[slot]), ...later].flatMap((terms, slot) =>
          terms.filter((term) => term.startsWith(start)).map((term) => `${slot}/${term}`),
        )
        expect(found.sort()).toEqual(expected.sort())
      }),
      tries(),
    )
  })
})
