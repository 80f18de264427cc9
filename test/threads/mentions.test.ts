import { expect, test } from 'vitest'
import { mentionsIn } from '../../src/crew/threads/mentions.ts'

test.each([
  ['@Forge, and (@harbor@box).', ['forge', 'harbor@box']],
  ['ask @forge... or @forge\r\n', ['forge']],
  ['ann@example.com, @types/node, a.io/@forge', []],
  ['`@forge`\n```\n@harbor\n```\n> @scout said\n@atlas', ['atlas']],
])('%j mentions %j', (text, names) => expect(mentionsIn(text)).toEqual(names))
