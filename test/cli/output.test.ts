import { Readable } from 'node:stream'
import { text } from 'node:stream/consumers'
import fc from 'fast-check'
import stringWidth from 'string-width'
import { expect, test } from 'vitest'
import { harmless, harmlessJson, harmlessStream } from '../../src/output/terminal/harmless.ts'
import { wrapped } from '../../src/output/terminal/render.ts'
import { table } from '../../src/output/terminal/table.ts'
import { tries } from '../support/effort.ts'

const pieces = [
  '\x1b',
  '[2J',
  '\x9b',
  '\x7f',
  '\u202e',
  '\u2066',
  '\u2028',
  '\r',
  '\n',
  '\t',
  '日',
  '🙂',
  'a',
  ' ',
]
const awkward = fc.string({ unit: fc.constantFrom(...pieces), maxLength: 80, size: 'max' })
const isSafe = (shown: string) =>
  [...'\x1b\x9b\x7f\u202e\u2066\u2028\r'].every((code) => !shown.includes(code))

test('control codes are spelt out, and other text is left alone', () => {
  expect(harmless('\x1b[2J\x9b\u202e\r\n')).toBe('\\x1b[2J\\x9b\\u202e\\r\\n')
  expect(harmless('é\t日本 👩‍💻 $(x) `y`')).toBe('é\t日本 👩‍💻 $(x) `y`')
})

test('JSON is harmless and still means the same', () => {
  fc.assert(
    fc.property(awkward, (value) => {
      expect(harmlessJson(value)).toSatisfy(isSafe)
      expect(JSON.parse(harmlessJson(value))).toBe(value)
    }),
    tries(),
  )
})

test('a stream is shown the same, and harmlessly, even if it comes a byte at a time', async () => {
  const show = (chunks: Uint8Array[]) => text(harmlessStream(Readable.from(chunks)))
  expect(await show([Buffer.from('a\r\nb\r')])).toBe('a\nb\\r')
  await fc.assert(
    fc.asyncProperty(awkward, async (value) => {
      const bytes = Buffer.from(value)
      const shown = await show([...bytes].map((byte) => Uint8Array.of(byte)))
      expect(shown).toBe(await show([bytes]))
      expect(shown).toSatisfy(isSafe)
    }),
    tries(),
  )
})

test('wrapping loses nothing, and no row is wider than the terminal', () => {
  fc.assert(
    fc.property(awkward.map(harmless), (line) => {
      const rows = wrapped(line, 12)
      expect(rows.join('')).toBe(line.replaceAll('\t', '    '))
      expect(Math.max(...rows.map((row) => stringWidth(row)))).toBeLessThanOrEqual(12)
    }),
    tries(),
  )
})

test('tables align wide characters and leave out empty columns', async () => {
  const lines = await table(['日本語', '🙂', 'a\nb'], {
    name: (name) => name,
    unused: () => null,
    end: () => '|',
  })
  const shown = lines.map((line) =>
    [line]
      .flat()
      .map((span) => Object(span).text ?? span)
      .join(''),
  )
  expect(shown).toEqual(['NAME    END', '日本語  |', '🙂      |', 'a\\nb    |'])
})
