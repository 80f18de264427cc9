import { describe, expect, test } from 'vitest'
import { type Assignment, type EndState, outcomes } from '../../src/crew/assignments/assignment.ts'
import { type HostState, nextHostAction } from '../../src/crew/assignments/next-step.ts'
import { newcomerQuestion } from '../../src/crew/assignments/questions.ts'
import { kinds } from '../../src/crew/kernel/kinds.ts'
import type { Draft } from '../../src/log/segment.ts'
import { stripped } from '../log/segments.ts'
import { advert, as, otherProject, pack, summons, verdict } from '../support/drafts.ts'
import { SimulatedCrew } from '../support/simulated-crew.ts'

type Name = 'laptop' | 'buildbox' | 'bystander'
type Saying = (id: string, question: string) => Draft
type Line = [Name, Saying]

const accepts: Saying = (assignment) =>
  kinds.acceptance.draft({ assignment, runtime: 'command', family: '', model: '' })
const releases =
  (actor: string): Saying =>
  (assignment) =>
    kinds.release.draft({ assignment, abrupt: false }, '', as(actor))
const ends =
  (state: EndState): Saying =>
  (assignment) =>
    kinds.ending.draft({ assignment, outcome: outcomes[state], change: undefined })
const asks: Saying = (assignment) =>
  kinds.question.draft({ assignment, kind: newcomerQuestion, approvers: [] })
const answers =
  (approved: boolean, actor = 'operator'): Saying =>
  (assignment, question) =>
    kinds.answer.draft({ assignment, question, approved }, '', as(actor))
const judges =
  (pass: boolean, subject?: string): Saying =>
  (id) =>
    verdict(pass, as('forge', id), subject)
const wantsCode: Saying = (assignment) => kinds.codeWanted.draft({ assignment })
const sendsCode: Saying = (assignment) => kinds.codeSent.draft({ assignment, pack: { ...pack, bytes: 9000 } })

/** Laptop summons forge on buildbox. Each then says its lines without hearing the others, and all meet. */
async function outcomeOf(lines: Line[]): Promise<Assignment> {
  const { world, ...stations } = await SimulatedCrew.of<Name>('laptop', 'buildbox', 'bystander')
  const { id } = await stations.laptop.write(summons(stations.buildbox))
  let question = id
  for (const [name, saying] of lines) {
    const entry = await stations[name].write(saying(id, question))
    if (saying === asks) question = entry.id
  }
  await world.meet(...world.stations)
  const assignment = stations.buildbox.crew.assignments.get(id) as Assignment
  for (const { crew } of world.stations) {
    expect(crew.assignments.get(id)?.phase).toBe(assignment.phase)
    expect(crew.assignments.open).toHaveLength(assignment.end ? 0 : 1)
  }
  return assignment
}

const host = (...sayings: Saying[]) => sayings.map((saying): Line => ['buildbox', saying])
const summoner = (...sayings: Saying[]) => sayings.map((saying): Line => ['laptop', saying])
const bystander = (...sayings: Saying[]) => sayings.map((saying): Line => ['bystander', saying])

test.each<[string, Line[], object]>([
  ['only the host can accept', [...summoner(accepts), ...bystander(accepts)], { phase: 'queued' }],
  [
    'only the host can say it is done',
    [...host(accepts), ...summoner(ends('done')), ...bystander(ends('done'))],
    { phase: 'running' },
  ],
  ['the summoner expires what was not accepted', summoner(ends('expired')), { phase: 'expired' }],
  ['a bystander cannot expire it', bystander(ends('expired')), { phase: 'queued' }],
  [
    'an acceptance outweighs an earlier expiry',
    [...summoner(ends('expired')), ...host(accepts)],
    { phase: 'running' },
  ],
  ["it outweighs the host's own expiry too", host(ends('expired'), accepts), { phase: 'running' }],
  ['any operator releases what was not accepted', bystander(releases('operator')), { phase: 'released' }],
  ["so does a persona on the summoner's station", summoner(releases('lead')), { phase: 'released' }],
  [
    "but not a bystander's persona",
    bystander(releases('lead')),
    { phase: 'queued', releaseAsked: undefined },
  ],
  [
    'once accepted, a release only asks',
    [...summoner(releases('operator')), ...host(accepts)],
    { phase: 'running', releaseAsked: 'gentle' },
  ],
  ["the host's first ending stands", host(accepts, ends('done'), ends('failed')), { phase: 'done' }],
  [
    "only the host's operator answers",
    [...host(asks, answers(true, 'forge')), ...summoner(answers(true))],
    { phase: 'awaiting-approval' },
  ],
  ['an answer ends the wait', host(asks, answers(true)), { phase: 'queued' }],
  ['an acceptance makes an earlier question moot', host(asks, accepts), { phase: 'running' }],
  ['a later question parks it', host(accepts, asks), { phase: 'awaiting-approval' }],
  [
    'a REJECT outweighs a PASS',
    host(accepts, judges(false), judges(true), ends('done')),
    { verdict: 'REJECT' },
  ],
  [
    "a bystander's verdict is not the assignment's",
    [...host(accepts, judges(true), ends('done')), ...bystander(judges(false))],
    { verdict: 'PASS' },
  ],
  [
    'nor is one on another tree',
    host(accepts, judges(true, 'f'.repeat(40)), ends('done')),
    { verdict: undefined },
  ],
  ['a failure has no verdict', host(accepts, judges(true), ends('failed')), { verdict: undefined }],
  [
    'only the summoner sends code',
    [...host(wantsCode), ...bystander(sendsCode)],
    { fullCode: 'wanted', pack },
  ],
  [
    'full code replaces the first pack',
    [...host(wantsCode), ...summoner(sendsCode)],
    { fullCode: 'sent', pack: { bytes: 9000 } },
  ],
])('%s', async (_rule, lines, expected) => {
  expect(await outcomeOf(lines)).toMatchObject(expected)
})

describe('what the host does next', () => {
  const usual = (assignment: Assignment): HostState => ({
    persona: advert({ allowed: [assignment.summoner] }),
    busy: 0,
    summonerIsOnline: true,
    nowMs: assignment.expires,
  })
  const late = { nowMs: Date.UTC(2040, 0) }
  const stranger = { persona: advert() }

  test.each<[string, Line[], Partial<HostState>, string]>([
    ['an allowed summons starts', [], {}, 'start'],
    ['it waits for a slot', [], { busy: 1 }, 'wait'],
    ['it waits for full code', host(wantsCode), {}, 'wait'],
    [
      'what was accepted is never started again',
      host(accepts),
      { ...late, summonerIsOnline: false },
      'recover',
    ],
    ['a late one expires if its summoner is away', [], { ...late, summonerIsOnline: false }, 'expired'],
    ["but is left to the summoner's clock if it is here", [], late, 'start'],
    ['an unknown persona is refused', [], { persona: undefined }, 'refused'],
    ['so is another project', [], { persona: advert({ project: otherProject }) }, 'refused'],
    ['a newcomer is asked about', [], stranger, 'ask'],
    ['once', host(asks), stranger, 'wait'],
    ['unless the persona asks about nobody', [], { persona: advert({ asks: false }) }, 'refused'],
    ['a denial refuses it', host(asks, answers(false)), stranger, 'refused'],
    [
      'an approval in the log does not replace the list on the host',
      host(asks, answers(true)),
      stranger,
      'refused',
    ],
  ])('%s', async (_rule, lines, changes, expected) => {
    const assignment = await outcomeOf(lines)
    const step = nextHostAction(assignment, { ...usual(assignment), ...changes })
    expect(step.take === 'end' ? step.state : step.take).toBe(expected)
  })

  test('a summons that came without its task waits, and starts when the text arrives', async () => {
    const { world, laptop, buildbox } = await SimulatedCrew.of('laptop', 'buildbox')
    await buildbox.take([stripped((await laptop.write(summons(buildbox))).segment.bytes)])
    const steps = () => buildbox.crew.assignments.open.map((open) => nextHostAction(open, usual(open)).take)
    expect(steps()).toEqual(['wait'])
    await world.meet(laptop, buildbox)
    expect(steps()).toEqual(['start'])
  })
})
