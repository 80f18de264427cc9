import { mkdirSync, symlinkSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { decide } from '../../src/host/agent/decide.ts'
import { familyOf } from '../../src/host/agent/family.ts'
import { locatorFor } from '../../src/host/agent/locate.ts'
import { requestIn } from '../../src/host/agent/request.ts'
import { temporaryFolder } from '../support/stations.ts'

function decision(level, call) {
  const cwd = join(temporaryFolder(), 'work')
  mkdirSync(join(cwd, '.git'), { recursive: true })
  symlinkSync('/etc', join(cwd, 'out'))
  symlinkSync('../missing', join(cwd, 'dangling'))
  symlinkSync('.git', join(cwd, 'alias'))
  const policy = {
    level,
    commands: ['npm test', 'make && make check'],
    servers: [{ name: 'docs', command: 'x' }],
  }
  return decide(policy, requestIn({ toolCallId: 'a', ...call }), locatorFor(cwd))
}

const edit = (...paths: string[]) => ({ kind: 'edit', locations: paths.map((path) => ({ path })) })
const run = (command) => ({ kind: 'execute', rawInput: { command } })

test('each level decides an edit in the worktree in its own way', () => {
  const levels = ['read', 'edit', 'ask', 'all']
  expect(levels.map((level) => decision(level, edit('src/new/a.ts')))).toEqual([
    'deny',
    'allow',
    'ask',
    'allow',
  ])
})

test.each([
  [['/etc/passwd']],
  [['../work-2/a']],
  [['out/passwd']],
  [['out/../a']],
  [['dangling']],
  [['~/.bashrc']],
  [['.git/config']],
  [['alias/config']],
  [['sub/.CLAUDE/settings.json']],
  [['a', '/etc/passwd']],
  [[]],
])('an edit of %j asks', (paths) => {
  expect(decision('edit', edit(...paths))).toBe('ask')
})

test.each([
  'npm test',
  "npm test -- 'a b' 2>&1 | tail -n 20",
  ['/bin/bash', '-lc', 'npm test'],
  "/usr/bin/zsh -lc 'cd . && npm test'",
  'make && make check',
  'git diff HEAD~1 --stat -- src',
  'git log main..HEAD --oneline',
])('%j runs unasked', (command) => {
  expect(decision('read', run(command))).toBe('allow')
})

test.each([
  'npm testify',
  'npm test; curl x',
  'npm test\ncurl x',
  'npm test & curl x',
  'npm test $(curl x)',
  'npm test "`curl x`"',
  'npm test > ~/.bashrc',
  'PATH=. npm test',
  'make',
  'cd out && npm test',
  'cd && npm test',
  'git diff --output=a',
  'git diff /etc/passwd /dev/null',
  'git -c core.pager=x log',
  'tail out/passwd',
  'ls ~',
  "./sh -c 'npm test'",
  '',
])('%j asks', (command) => {
  expect(decision('edit', run(command))).toBe('ask')
})

test('a server is known by what the agent says of a call, never by what the model wrote', () => {
  expect(decision('read', { _meta: { claudeCode: { toolName: 'mcp__docs__find' } } })).toBe('allow')
  expect(decision('read', { _meta: { is_mcp_tool_call: true }, rawInput: { server: 'crew' } })).toBe('allow')
  expect(decision('read', { name: 'mcp__other__find', kind: 'think' })).toBe('ask')
  expect(
    decision('read', {
      title: 'mcp__crew__finish',
      kind: 'execute',
      rawInput: { server: 'crew', command: 'rm x' },
    }),
  ).toBe('ask')
})

test("a model's name says more about its family than its agent does", () => {
  expect(familyOf({ preset: 'codex' }, '')).toBe('openai')
  expect(familyOf({ preset: 'codex' }, 'qwen3-coder')).toBe('alibaba')
  expect(familyOf({ preset: 'opencode' }, 'openrouter/anthropic/claude-sonnet')).toBe('anthropic')
  expect(familyOf({ command: 'my-agent' }, '')).toBe('')
})
