import fc from 'fast-check'
import { expect, test } from 'vitest'
import { overlaps } from '../../src/crew/claims/paths.ts'
import { covers } from '../../src/crew/personas/ownership.ts'
import { mistakeIn, planShape } from '../../src/crew/workflow/plan-file.ts'
import { rulesShape } from '../../src/crew/workflow/rules.ts'
import { YamlFile } from '../../src/crew/workflow/yaml-file.ts'
import { tries } from '../support/effort.ts'

function readPlan(content: string) {
  const file = new YamlFile('p.yaml', content, planShape)
  const mistake = mistakeIn(file.value.units)
  if (mistake) throw file.error(mistake.path, mistake.cause)
  return file.value
}

const clean =
  'units:\n  - name: a\n    task: no\n    files: [src/a.ts]\n  - name: b\n    task: 1.10\n    dependencies: [a]\n'

test.each([
  `\ufeff${clean.replaceAll('\n', '\r\n')}`,
  `---\n# A plan\n${clean}`,
  `\`\`\`yaml\n${clean}\`\`\`\n`,
  clean.replaceAll('  ', '\u00a0\u00a0'),
  'Units:\n  A: {Task: no, FILES: .\\src\\a.ts}\n  B: {task: 1.10, Depends-On: A, context: ~}',
  'units:\n- &first {id: a, task: no, files: ./src/a.ts}\n- <<: *first\n  id: b\n  task: 1.10\n  files: []\n  needs: a',
  '// A plan\n{\n\t"$schema": "x",\n\t"units": [\n\t\t{"name": "a", "task": "no", "files": ["src/a.ts"]}, /* then */\n\t\t{"name": "b", "task": "1.10", "dependsOn": ["a"],},\n\t]\n}',
])('%j reads as the clean plan does', (content) => {
  expect(readPlan(content)).toEqual(readPlan(clean))
  expect(readPlan(content).units.map(({ task }) => task)).toEqual(['no', '1.10'])
})

test.each([
  ['', ':1: units: is missing'],
  ['units:\n- name: a\n  tsak: x', ':3: There is no field "tsak"'],
  ['units:\n- name: a\n  task: x\n  Task: y', ':4: task is given twice'],
  ['units:\n- {name: a, task: x}\n- name: b', ':3: task: is missing'],
  ['units:\n- {name: a, task: x}\n- {name: A, task: x}', ':3: Two units are named a'],
  ['units:\n  a:\n\ttask: x', ':3: Tabs'],
  ['units:\n  a:\n    task: x\n    files: *.md', ':4: *.md names no anchor'],
  ['units:\n  a:\n    task: x\n    files: [../x]', ':4: files: must be a path or a glob inside'],
  ['units:\n  a: &a\n    <<: *a', 'refers to itself'],
  ['units:\n  a: {task: x}\n  b: {task: x, after: c}', ':3: b depends on c, which is no unit'],
  [
    'units:\n  z: {task: x, after: a}\n  a: {task: x, after: b}\n  b: {task: x, after: a}',
    ':3: These units wait for each other: a → b → a',
  ],
  [
    'units:\n  a: {task: x, files: src}\n  b: {task: x}\n  c: {task: x, after: b, files: "src/*.ts"}',
    ':4: a and c could run at once',
  ],
  ['units:\n  a: {task: x, files: web/package.json}\n  b: {task: x, files: yarn.lock}', 'share a lock file'],
  [`# ${'x'.repeat(600_000)}`, 'is over 512 KiB'],
])('mistake %#', (content, error) => {
  expect(() => readPlan(content)).toThrow(error)
})

test('rules may be empty, or as short as a list of names', () => {
  const read = (content: string) => new YamlFile('r', content, rulesShape).value
  expect(read('# none yet\n')).toEqual({ checks: [], trust: 'autonomous', gates: {}, rounds: 3 })
  expect(read('Checks:\n  Lint:\n  Audit: {optional: Yes}\nGates: {Design: Interactive}')).toMatchObject({
    checks: [
      { name: 'lint', optional: false },
      { name: 'audit', optional: true },
    ],
    gates: { design: 'interactive' },
  })
  expect(() => read('checks:\n  test: npm test')).toThrow('r:2: test must be followed by fields')
})

test.each([
  ['src/*.ts', 'src/*.md'],
  ['**/*.md', 'src/a.ts'],
  ['src/api', 'src/api-old'],
  ['src/a*', 'src/b*/x.ts'],
])('%s and %s do not overlap', (one, other) => {
  expect(overlaps(one, other)).toBe(false)
})

test('globs that both cover a file overlap', () => {
  const path = (folder, file) =>
    fc.tuple(fc.array(folder, { maxLength: 2 }), file).map((parts) => parts.flat().join('/'))
  const folder = fc.constantFrom('a', 'ab', '*', '**', 'a*', '*b', '{a,b}', '[ab]', '{a/b,b}')
  const glob = path(folder, fc.oneof(folder, fc.constantFrom('*.ts', 'a.ts', 'a.*', '*.{ts,md}', '?.md')))
  const file = path(fc.constantFrom('a', 'b', 'ab'), fc.constantFrom('a.ts', 'b.md'))
  const property = fc.property(
    glob,
    glob,
    file,
    (one, other, file) => !covers([one], file) || !covers([other], file) || overlaps(one, other),
  )
  fc.assert(property, tries(5000))
})
