import { expect, test } from 'vitest'
import { fromHex, toHex } from '../../src/base/bytes.ts'
import { Outcome, SubjectKind } from '../../src/base/generated/records.ts'
import { viewsVersion } from '../../src/crew/kernel/crew.ts'
import { type FactsOf, type Kind, kinds } from '../../src/crew/kernel/kinds.ts'
import { signAdmission } from '../../src/crew/members/credentials.ts'
import { Entry } from '../../src/log/entry.ts'
import { identityFromSeed } from '../../src/log/identity.ts'
import { Log } from '../../src/log/log.ts'
import { Segment } from '../../src/log/segment.ts'
import { scanAll, startingWith } from '../../src/log/store.ts'
import { checkRun } from '../../src/log/validate.ts'
import { MemoryStore } from '../support/memory-store.ts'
import golden from './golden.json' with { type: 'json' }

// Users' homes hold these formats. If a test here fails, fix the code: golden.json may only be added to.

const identity = identityFromSeed(new Uint8Array(32).fill(1))
const environment = {
  now: () => 1_700_000_000_000,
  random: (bytes: number) => new Uint8Array(bytes).fill(2),
  after: () => () => {},
}

// Every field has a value unlike its neighbours', so that renumbering any of them fails a test.
const id = (digit: number) => `${digit}`.repeat(40)
const hash = (digit: number) => `${digit}`.repeat(64)
const blob = { hash: hash(3), bytes: 5_000_000_000 }
const project = { id: id(4), name: 'shop' }
const to = [{ station: hash(1), name: 'forge', assignment: id(2) }]
const about = { assignment: id(1) }

const part = { work: id(7), step: 'unit', name: 'api' }
const snapshot = { commit: id(5), tree: id(6), base: id(7) }
const piece = { id: id(9), origin: hash(2), keeper: hash(4), depth: 2 }
const charge = { chain: id(8), turns: 4 }

const samples: { [Name in keyof typeof kinds]: FactsOf<(typeof kinds)[Name]> } = {
  founding: { crewName: 'crew', stationName: 'laptop', recoveryKey: hash(1) },
  admission: signAdmission(hash(9), identity, {
    station: hash(1),
    name: 'desk',
    admin: true,
    invite: hash(2),
  }),
  removal: { station: hash(1), heads: [hash(2)], signature: Buffer.of(3) },
  redaction: { record: id(1) },
  handover: about,
  addresses: { addresses: ['/ip4/127.0.0.1/tcp/7419'] },
  message: { to, all: true, urgent: true, reply: id(3), ...charge, about: id(9) },
  receipt: { marks: [{ mailbox: 'forge', log: '1'.repeat(32), first: hash(2), position: 3, record: id(4) }] },
  reportOpened: { to, all: true, ...charge },
  reportClosed: { report: id(1), blob, cutShort: true },
  persona: {
    name: 'forge',
    removed: true,
    role: 'tester',
    owns: [{ name: 'api', globs: ['src/**'] }],
    slots: 2,
    allowed: [hash(1)],
    asks: true,
    project,
    runtime: 'command',
    family: 'openai',
  },
  summons: {
    host: hash(1),
    persona: 'forge',
    code: { project, snapshot, pack: blob },
    expires: 1_800_000_000_000,
    continues: id(2),
    first: id(3),
    structured: true,
    agent: true,
    piece,
    chain: id(8),
    inPlace: true,
    part,
  },
  acceptance: { ...about, runtime: 'agent', family: 'google', model: 'gemini', role: 'lead' },
  release: { ...about, abrupt: true },
  clearance: { ...about, granted: true },
  progress: { ...about, state: 'idle', tokens: 7, microUsd: 8 },
  reset: about,
  pause: { paused: true, scope: id(1) },
  proposal: { host: hash(1), project },
  instructions: { project },
  codeWanted: about,
  codeSent: { ...about, pack: blob },
  question: { ...about, kind: 'summons', approvers: [] },
  answer: { ...about, question: id(2), approved: true },
  ending: { ...about, outcome: Outcome.EXPIRED, change: { commit: id(5), tree: id(6), pack: blob } },
  verdict: { pass: true, subjectKind: SubjectKind.ASSIGNMENT, subject: id(1), project, observationsAt: 9 },
  withdrawal: { verdict: id(1), subject: id(2) },
  memory: {
    persona: 'forge',
    priority: 7,
    pinned: true,
    type: 'note',
    project,
    origin: id(1),
    replaces: [id(2)],
  },
  forgetting: { persona: 'forge', origin: id(1), replaces: [id(2)] },
  task: {
    project,
    start: snapshot,
    piece,
    chain: id(8),
    target: 'main',
    checks: [{ name: 'lint', persona: 'linter', optional: true }],
    guarded: ['Makefile'],
    asks: ['design'],
    rounds: 3,
    persona: 'forge',
    owner: 'api',
    size: 'trivial',
  },
  plan: { project, start: snapshot, piece, chain: id(8) },
  step: { work: id(1), act: 'merge', name: 'api', subject: id(2), items: ['a'], snapshot },
  claim: { project, paths: ['src'], expires: 1_800_000_000_000, part },
  unclaim: { claim: id(1) },
  channel: { project, name: 'design', added: ['forge'], removed: ['scout'], instructs: true },
  threadNote: { thread: id(1), act: 'pause' },
}

const header = {
  crew: hash(9),
  log: '8'.repeat(32),
  position: 7,
  parents: [hash(6)],
  clock: 1_700_000_000_000_005,
  time: 1_700_000_000_000,
}
const actor = { name: 'forge', assignment: id(1) }
const segment = Segment.seal(
  header,
  [
    kinds.acceptance.draft({ ...about, runtime: '', family: '', model: '' }, 'zwölf', actor),
    kinds.release.draft({ ...about, abrupt: false }),
  ],
  identity,
  environment,
)

test('a segment has these bytes and ids, and they verify', () => {
  const ids = segment.entries.map((entry) => entry.id)
  expect({ bytes: toHex(segment.bytes), hash: segment.hash, ids }).toEqual(golden.segment)
  const run = checkRun([fromHex(golden.segment.bytes)], { crew: header.crew, isMember: () => true })
  expect(run).toMatchObject([
    { hash: golden.segment.hash, entries: [{ actor: 'forge', text: 'zwölf' }, { text: '' }] },
  ])
})

test.each(Object.keys(kinds) as (keyof typeof kinds)[])('the facts of %s have these bytes', (name) => {
  const kind = kinds[name] as Kind<unknown>
  expect(samples[name], 'each kind needs a sample in this file, and its bytes in golden.json').toBeDefined()
  const draft = kind.draft(samples[name])
  expect([draft.kind, toHex(draft.facts)]).toEqual(golden.facts[name])
  expect(
    kind.of(new Entry(segment, 0, { ...draft, facts: Buffer.from(draft.facts), bodyHash: new Uint8Array() })),
  ).toEqual(samples[name])
})

// An older release stores records of a new kind without indexing them, so after an upgrade the views must be rebuilt.
test('a new kind raises viewsVersion; once it does, change both numbers here', () => {
  expect({ viewsVersion, kinds: Object.keys(kinds).length }).toEqual({ viewsVersion: 7, kinds: 36 })
})

test('outcomes and subjects have these numbers', () => {
  expect(Outcome).toMatchObject({ FAILED: 0, DONE: 1, RELEASED: 2, REFUSED: 3, EXPIRED: 4 })
  expect(SubjectKind).toMatchObject({ TREE: 0, REPORT: 1, ASSIGNMENT: 2 })
})

test('a store has these rows after two starts', async () => {
  const store = new MemoryStore()
  const { id } = await (await Log.open(store, identity, environment)).append(
    kinds.release.draft({ ...about, abrupt: false }, 'gone'),
    'key',
  )
  const log = await Log.open(store, identity, {
    ...environment,
    random: (bytes) => new Uint8Array(bytes).fill(3),
  })
  await log.append(kinds.release.draft({ ...about, abrupt: false }))
  await log.append(kinds.release.draft({ ...about, abrupt: false }))
  await log.erase([id])
  const rows = (await scanAll(store, startingWith(''))).map(([key, value]) => [key, toHex(value)])
  expect(Object.fromEntries(rows)).toEqual(golden.store)
})
