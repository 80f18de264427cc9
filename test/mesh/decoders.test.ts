import fc from 'fast-check'
import { expect, test } from 'vitest'
import { fromHex, sha256 } from '../../src/base/bytes.ts'
import { CrewError } from '../../src/base/errors.ts'
import { Frame } from '../../src/base/generated/wire.ts'
import { tryDecode } from '../../src/base/protobuf.ts'
import { readMemoryFile } from '../../src/crew/memory/file-formats.ts'
import { planShape } from '../../src/crew/workflow/plan-file.ts'
import { rulesShape } from '../../src/crew/workflow/rules.ts'
import { YamlFile } from '../../src/crew/workflow/yaml-file.ts'
import { simpleCommands } from '../../src/host/agent/shell-words.ts'
import {
  addressOf,
  endpointIn,
  formatEndpoint,
  parseAnnounced,
  parseEndpoint,
} from '../../src/mesh/address.ts'
import { formatInvite, parseInvite } from '../../src/mesh/invite.ts'
import { tries } from '../support/effort.ts'
import { SimulatedCrew } from '../support/simulated-crew.ts'
import { messageTo } from '../support/simulated-station.ts'

// Each decoder gets valid input with random damage. It may refuse, but only with one of our own errors.
// A failure prints its seed.

const edits = fc.array(fc.tuple(fc.nat(), fc.nat(4), fc.uint8Array({ maxLength: 4 })), {
  minLength: 1,
  maxLength: 4,
})
const damaged = (good: Uint8Array) =>
  edits.map((all) =>
    all.reduce(
      (bytes, [at, cut, put]) =>
        Buffer.concat([
          bytes.subarray(0, at % (bytes.length + 1)),
          put,
          bytes.subarray((at % (bytes.length + 1)) + cut),
        ]),
      Buffer.from(good),
    ),
  )
const marks = fc.constantFrom(
  ...'\n :-[]{}*&!|>"\'#,<%?'.split(''),
  '<<: ',
  '*a',
  '&a ',
  '__proto__',
  'null',
  '\t',
  '\ufeff',
  '1e999',
)
const mistyped = (good: string) =>
  fc
    .array(fc.tuple(fc.nat(good.length), fc.nat(6), marks), { maxLength: 5 })
    .map((all) => all.reduce((text, [at, cut, put]) => text.slice(0, at) + put + text.slice(at + cut), good))

const invite = {
  crew: sha256('a'),
  station: sha256('b'),
  secret: new Uint8Array(16),
  addresses: ['/dns/box/tcp/1', '/ip6/::1/tcp/2'],
}
const inviteBytes = Buffer.from(formatInvite(invite).slice(9), 'base64url').subarray(0, -4)
const withChecksum = (bytes: Buffer) =>
  `crewmesh1${Buffer.concat([bytes, fromHex(sha256(bytes)).subarray(0, 4)]).toString('base64url')}`

test.each([
  ['an invite with a good checksum', damaged(inviteBytes).map(withChecksum), parseInvite],
  ['an address', mistyped('[2001:db8::1]:7419'), (text) => addressOf(parseAnnounced(text))],
  [
    'a plan',
    mistyped('units:\n- &a {name: a, task: x, files: [a, b]}\n- <<: *a\n  name: b\n  after: a\n'),
    (text) => new YamlFile('f', text, planShape),
  ],
  [
    'a plan as a map',
    mistyped('{"units": {"a": {"task": "x", "success": ["y"]}}}'),
    (text) => new YamlFile('f', text, planShape),
  ],
  [
    'rules',
    mistyped('checks:\n  lint:\n  test: {optional: yes}\ngates: {design: interactive}\nrounds: 2\n'),
    (text) => new YamlFile('f', text, rulesShape),
  ],
  ['memories', mistyped('# T\n- one\n  <!-- {"priority":8} -->\n\n```\nx\n```\n'), readMemoryFile],
  ['memories as lines', mistyped('{"text":"a"}\n{"text":"b"}'), readMemoryFile],
  ['a command line', mistyped('git diff "a b" && ls \'c\' | head -3 2>&1'), simpleCommands],
])('%s', (_name, inputs, decode) => {
  const property = fc.property(inputs, (input) => {
    try {
      decode(input)
    } catch (error) {
      if (!(error instanceof CrewError)) throw error
    }
  })
  fc.assert(property, tries(1500))
})

test('any address survives being written and read', () => {
  const property = fc.property(fc.oneof(fc.ipV4(), fc.ipV6(), fc.domain()), fc.nat(65535), (host, port) => {
    expect(endpointIn(addressOf(parseEndpoint(formatEndpoint({ host, port }))))).toEqual({ host, port })
  })
  fc.assert(property, tries(300))
})

test('no frame that a member can send stops a replicator or gets a false record in', async () => {
  const { world, laptop, desk } = await SimulatedCrew.of('laptop', 'desk')
  const { segment } = await desk.write(messageTo([laptop], 'true'))
  const { hash, bytes } = segment
  const frames = Object.entries({
    heads: { stations: [{ station: desk.id, heads: [hash] }] },
    want: { station: laptop.id, have: [hash, laptop.log.crew] },
    run: { segments: [bytes] },
    done: { station: desk.id },
    push: { segments: [bytes] },
    wantBodies: { hashes: [laptop.log.crew] },
    bodies: { segments: [bytes] },
  }).map(([$case, value]) => damaged(Frame.encode({ content: { $case, value } }).finish()))
  const session = laptop.replicator.open({ station: desk.id, congested: false, send() {} })
  const property = fc.asyncProperty(fc.oneof(...frames), async (frame) => {
    const content = tryDecode(Frame, frame)?.content
    if (content) await world.timeline.finish(laptop.replicator.receive(session, content))
  })
  await fc.assert(property, tries(3000))
  laptop.replicator.close(session)
  await world.meet(laptop, desk)
  expect([laptop.digest, await laptop.readMail()]).toEqual([desk.digest, ['true']])
})
