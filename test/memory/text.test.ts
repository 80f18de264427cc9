import fc from 'fast-check'
import { expect, test } from 'vitest'
import { Masker, maskCredentials, maskInCommand } from '../../src/crew/kernel/masking.ts'
import { readMemoryFile, toMarkdown, usualTraits } from '../../src/crew/memory/file-formats.ts'
import { restates } from '../../src/crew/memory/near-duplicates.ts'
import { tries } from '../support/effort.ts'

const noise = 'Zq7xK2mV9p'.repeat(4)
const key = [
  '-----BEGIN OPENSSH PRIVATE',
  `KEY-----\n${noise}\n${noise}\nAb==\n-----END OPENSSH PRIVATE`,
  'KEY-----',
].join(' ')

test.each([
  `sk-ant-api03-${noise}`,
  `(github_pat_${noise})`,
  `AKIA${noise.toUpperCase().slice(0, 16)} ${noise.slice(0, 3)}`,
  `postgres://app:${noise}@db/shop`,
  `Authorization: Bearer ${noise}`,
  `DB_PASSWORD=${noise}`,
  `{"apiKey": "${noise}"}`,
  `aws_secret_access_key = /${noise}`,
  `crewmesh1${noise}`,
  JSON.stringify(`a line\nghp_${noise}`),
  `\${GH:-ghp_${noise}}`,
  `SECRET_KEY_BASE=${noise}`,
  `DB_PASS=Xk9$${noise}`,
  `password    = "${noise}"`,
  key,
  JSON.stringify(key),
])('%s is masked', (text) => {
  expect(maskCredentials(text)).toContain('[masked]')
  expect(maskCredentials(text)).not.toMatch(/q7xK2|Ab==/i)
})

test.each([
  'const token = await refreshToken(user)',
  'password: config.db2.password',
  'secret = sha256Digest(input)',
  'the task-runner-for-long-lived-jobs-2 in commit 3fa81c07d2b8e41c7d2b83fa81c07d2b8e41c7d2',
  'https://example.com:8080/a@b and postgres://app:$PASSWORD@db',
  'Basic authentication/authorisation is off, and the token is undefined',
])('"%s" is left alone', (text) => {
  expect(maskCredentials(text)).toBe(text)
})

test.each([
  ['export TOKEN=abc12345&&./deploy', 'export TOKEN=[masked]&&./deploy'],
  ['rm -r token=abc12345/../../x', 'rm -r token=[masked]../../x'],
  [`echo ${key.slice(0, 35)} note: x; ./deploy`, `echo ${key.slice(0, 35)} note: x; ./deploy`],
  [`echo '${key}'`, `echo '${key.replaceAll(noise, '[masked]')}'`],
])('in a request, masking leaves all that %s would do in sight', (command, shown) => {
  expect(maskInCommand(command)).toBe(shown)
})

test.each([
  '// exported by hand\n{"text":"one"}\n{"text":"two"}',
  '```jsonl\n{"text":"one"}\n{"text":"two"}\n```\n',
  '-\u00a0one\n-\u00a0two\n',
])('%j holds two memories', (file) => {
  expect(readMemoryFile(file).map(({ fields }) => fields.text)).toEqual(['one', 'two'])
})

test('however a report is cut into pieces, the same is masked and the rest is kept', () => {
  const text = `café\nsk-proj-${noise} and\n${key}\n終`
  fc.assert(
    fc.property(fc.integer({ min: 1, max: 60 }), (size) => {
      const [masker, bytes, pieces] = [new Masker(), Buffer.from(text), []]
      for (let at = 0; at < bytes.length; at += size) pieces.push(masker.push(bytes.subarray(at, at + size)))
      expect(String(Buffer.concat([...pieces, masker.end()]))).toBe(maskCredentials(text))
    }),
    tries(),
  )
})

test.each([
  ['The auth tests need a fixed clock', 'auth test needs fixed clock', true],
  ['auth tests need a fixed clock', 'The slow auth tests need a fixed clock', true],
  ['Avoid running the migrations by hand', 'Run the migrations by hand', false],
  ['Run the auth tests with a real clock', 'Never run the auth tests with a real clock', false],
  ['The staging auth service listens on port 81', 'The staging auth service listens on port 82', false],
  ['The query cache in staging is on', 'The query cache in staging is off', false],
  ['Worker A handles the billing queue', 'Worker B handles the billing queue', false],
  ['Migrate before you deploy', 'Deploy before you migrate', false],
  ['clock', 'The auth tests need a fixed clock', false],
])('"%s" is replaced by "%s": %s', (earlier, later, isReplaced) => {
  expect(restates(later, earlier)).toBe(isReplaced)
})

test('notes written by hand become a memory each, under their headings', () => {
  const notes =
    '---\ntitle: x\n---\n# Notes\n\nUse pnpm,\nnot npm.\n\n## Tests\n<!-- todo -->\n1. Fix the clock\n   - always\n2. Run:\n\n```\nmake\n```\n'
  expect(readMemoryFile(notes)).toEqual([
    { line: 6, fields: { text: 'Use pnpm,\nnot npm.' } },
    { line: 11, fields: { text: 'Tests: Fix the clock\n- always' } },
    { line: 13, fields: { text: 'Tests: Run:\n\n```\nmake\n```' } },
  ])
})

test('any text survives a trip through Markdown', () => {
  const piece = fc.constantFrom(
    'a',
    ' ',
    '\n',
    '\t',
    '- ',
    '* ',
    '1. ',
    '#',
    '```',
    '---',
    '> ',
    '[x] ',
    '[a]: b',
    '<!--',
    '-->',
    '<div>',
    '|',
    '=',
    '**',
  )
  const text = fc
    .array(piece, { maxLength: 12 })
    .map((pieces) => pieces.join('').trim())
    .filter(Boolean)
  fc.assert(
    fc.property(
      fc.array(fc.record({ text, priority: fc.constantFrom(5, 9) }), { maxLength: 4 }),
      (memories) => {
        const whole = memories.map((memory) => ({ ...usualTraits, ...memory }))
        const read = readMemoryFile(toMarkdown('Notes', whole))
        expect(read.map(({ fields }) => ({ ...usualTraits, ...fields }))).toEqual(whole)
      },
    ),
    tries(2000),
  )
})
