import { existsSync, readFileSync } from 'node:fs'
import { expect, test } from 'vitest'
import { features } from '../../scripts/layers/order.ts'
import { toolList } from '../../src/station/agent-tools/tool-list.ts'
import { operations } from '../../src/station/server/operations.ts'

test('docs/library.md lists exactly the operations that are not internal', () => {
  const table = readFileSync('docs/library.md', 'utf8').match(/^\| Topic .*?\n\n/ms)[0]
  // The client puts `reportSend` together from three operations, and the table's asides follow a semicolon.
  const listed = [...table.replace(/;.*/g, '').matchAll(/`(\w+)`/g)].map(([, name]) => name)
  const exposed = Object.keys(operations).filter((name) => !operations[name].internal)
  expect(listed.sort()).toEqual([...exposed, 'reportSend'].sort())
})

test("the table holds every feature's operations, and no name twice", async () => {
  const declared = []
  for (const feature of features.filter((name) => name !== 'kernel' && name !== 'server'))
    declared.push(...Object.keys(await import(`../../src/station/${feature}/operations.ts`)))
  expect(Object.keys(operations).sort()).toEqual(declared.sort())
})

test("tool-list.ts holds every feature's tools, and no name twice", async () => {
  const declared = []
  for (const feature of features.filter((name) => existsSync(`src/station/${name}/tools.ts`)))
    for (const tools of Object.values(await import(`../../src/station/${feature}/tools.ts`)))
      declared.push(...Object.keys(tools))
  expect(Object.keys(toolList).sort()).toEqual(declared.sort())
})
