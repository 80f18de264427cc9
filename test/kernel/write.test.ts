import { existsSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { briefingIn, encodeBriefing } from '../../src/crew/assignments/briefing.ts'
import { kinds, theOperator, theStation } from '../../src/crew/kernel/kinds.ts'
import { write } from '../../src/station/kernel/write.ts'
import { as, summons } from '../support/drafts.ts'
import { filesHolding } from '../support/faults.ts'
import { addAgent } from '../support/scripted-agent.ts'
import { SimulatedCrew } from '../support/simulated-crew.ts'
import { startCrew } from '../support/stations.ts'
import { workOn } from '../workflow/crew.ts'

const secret = ['ghp', 'A1b2'.repeat(9)].join('_')

async function writer() {
  const { world, laptop } = await SimulatedCrew.of('laptop')
  const written = (...args) => world.timeline.finish(write(laptop.log, ...args))
  return { laptop, written }
}

test("every kind of record is masked for a persona and for the station, and a person's never is", async () => {
  const text = JSON.stringify({ task: `use ${secret}` })
  for (const [name, kind] of Object.entries(kinds)) {
    // Only the text matters here, so the facts are not encoded and the draft is caught on its way to the log.
    const textOnly = { ...kind, draft: (_facts, text) => ({ text }) }
    const textBy = async (actor) =>
      (await write({ append: (draft) => draft }, actor, textOnly, {}, { text })).text
    expect([name, await textBy(as('forge')), await textBy(theStation), await textBy(theOperator)]).toEqual([
      name,
      '{"task":"use [masked]"}',
      '{"task":"use [masked]"}',
      text,
    ])
  }
})

test('a briefing with a private key in it stays readable', async () => {
  const { laptop, written } = await writer()
  const key = `-----BEGIN RSA ${'PRIVATE KEY'}-----\nProc-Type: 4,ENCRYPTED`
  const { body: text, structured } = encodeBriefing({ task: key, goal: 'Deploy it' })
  const facts = { ...kinds.summons.of(await laptop.write(summons(laptop))), structured }
  const entry = await written(as('atlas'), kinds.summons, facts, { text })
  expect(briefingIn(entry)).toEqual({ task: '[masked]', goal: 'Deploy it' })
})

test('masking hides no part of a command from the person who is to approve it', async () => {
  const { written } = await writer()
  const facts = { assignment: 'a'.repeat(40), kind: 'permission', approvers: [] }
  const entry = await written(as('forge'), kinds.question, facts, { text: 'TOKEN=a1b2c3d4e5&&reboot' })
  expect(entry.text).toBe('TOKEN=[masked]&&reboot')
})

test("a caller's key returns the same masked write, and refuses another; the station's own name never refuses", async () => {
  const { written } = await writer()
  const instruct = (actor, options) => written(actor, kinds.instructions, { project: undefined }, options)
  const { id } = await instruct(as('forge'), { text: secret, key: 'k' })
  expect((await instruct(as('forge'), { text: secret, key: 'k' })).id).toBe(id)
  expect((await instruct(as('harbor'), { text: secret, key: 'k' })).id).not.toBe(id)
  await expect(instruct(as('forge'), { text: 'other', key: 'k' })).rejects.toMatchObject({
    code: 'key-reused',
  })
  await instruct(theStation, { text: 'first', once: 'cause' })
  expect((await instruct(theStation, { text: 'second', once: 'cause' })).text).toBe('first')
})

test("a verdict's observations stay apart from its masked reason, and a board file's name is masked too", async () => {
  const [laptop] = await startCrew('laptop')
  const { cwd } = await workOn(laptop, { 'a.txt': 'a' })
  const sage = await addAgent(laptop, { name: 'sage', role: 'reviewer' })
  await laptop.client.summon({ persona: 'sage', cwd })
  const turn = await sage.next()
  await turn.call('verdict', {
    result: 'REJECT',
    reason: `${secret} is committed`,
    observations: `also ${secret}`,
  })
  expect(await laptop.client.verdictList()).toMatchObject([
    { reason: '[masked] is committed', observations: 'also [masked]' },
  ])

  const key = `AKIA${'Q7'.repeat(8)}`
  const board = join(cwd, '.crew/mail-board')
  await expect.poll(() => existsSync(board)).toBe(true)
  writeFileSync(join(board, `to-operator-${key}.md`), 'Hello')
  await expect.poll(() => laptop.client.reportList()).toMatchObject([{ topic: '[masked]' }])
  expect([secret, key].flatMap((text) => filesHolding(join(laptop.home, 'log'), text))).toEqual([])
})

test("a person's words reach a task's implementer as they were typed", async () => {
  const [laptop] = await startCrew('laptop')
  const work = await workOn(laptop, { 'a.txt': 'a' })
  const forge = await addAgent(laptop, { name: 'forge' })
  await work.newTask({ text: `Remove ${secret} from the fixtures` })
  expect((await forge.next()).text).toContain(`Remove ${secret} from the fixtures`)
})
