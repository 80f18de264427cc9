import { expect } from 'vitest'
import { turnstile } from '../assignments/project.ts'
import { addAgent } from '../support/scripted-agent.ts'
import { startCrew, textsOf } from '../support/stations.ts'
import { checked, engineer, reviewer, tester, workOn } from '../workflow/crew.ts'
import { Terminal, testInTmux } from './tmux.ts'

const deploy = { kind: 'execute', title: 'Deploy', rawInput: { command: './deploy --staging' } }

testInTmux('a person summons, watches, talks to, and silences agents on other stations', async () => {
  const [laptop, buildbox, attic] = await startCrew('laptop', 'buildbox', 'attic')
  const forge = await addAgent(buildbox, { name: 'forge' }, laptop)
  const harbor = await addAgent(attic, { name: 'harbor', role: 'writer' }, laptop)
  const terminal = await Terminal.open(laptop)
  await terminal.shows('Nothing needs you', /● laptop \(here\)/, /❯ forge@buildbox +engineer +free/)

  await terminal.press('F12')
  await terminal.shows('a summon', 'p silence the crew')
  await terminal.press('a')
  await terminal.shows('/summon PERSONA [TASK]', 'forge  harbor')
  await terminal.press('f', 'Tab')
  await terminal.enter('mend the login')
  const first = await forge.next()
  expect(first.text).toContain('mend the login')
  await first.say('Reading the code.\n')
  await first.update({ sessionUpdate: 'tool_call', toolCallId: '1', title: 'Read auth.ts', kind: 'read' })
  await terminal.shows('[2 forge]', 'forge@buildbox running', 'Reading the code.', 'Read auth.ts')

  await terminal.type('2 things: ')
  await terminal.paste('q\n/quit\n?')
  await terminal.shows('forge> 2 things: q↵/quit↵?')
  await laptop.client.summon({ persona: 'harbor', task: 'review it' })
  await (await harbor.next()).say('Looking.')
  await terminal.shows('3 harbor')
  const tour = ['F3 3', 'F11 1', '3 3', 'F10 2', 'Tab 3', 'M-1 1', 'BTab 3', 'F1 1', 'Enter 2']
  for (const [key, tab] of tour.map((step) => step.split(' '))) {
    await terminal.press(key)
    await terminal.shows(`[${tab} `)
  }
  await terminal.press('Enter')
  await terminal.shows('Sent.')
  first.end()
  const second = await forge.next()
  expect(second.text).toMatch(/2 things: q\n.*\/quit/)
  await terminal.shows('✉ operator@laptop')

  await terminal.press('C-g', 'p')
  await terminal.shows('crew silenced', 'forge@buildbox paused')
  await expect.poll(() => harbor.turns[0].wasCancelled).toBe(true)
  expect(second.wasCancelled).toBe(true)
  await terminal.press('C-g', 'p')
  await Promise.all([forge.next(), harbor.next()])
  await terminal.hides('crew silenced')
  await terminal.enter('/reset')
  await terminal.shows('Reset.')
  expect((await forge.next()).text).toContain('mend the login')

  await terminal.press('F12', 'm')
  await terminal.enter('operator@attic lunch?')
  await expect.poll(async () => textsOf(await attic.client.inbox({ all: true }))).toContain('lunch?')
  await terminal.press('F12', 'c')
  await terminal.shows('─ Log', '│ lunch?')
  await terminal.enter('/broadcast back at two')
  await terminal.shows('│ back at two')
  await attic.client.message({ to: 'operator@laptop', text: 'noodles' })
  await terminal.shows('1 unread')
  await terminal.enter('/inbox')
  await terminal.shows('Unread mail', '│ noodles')
  await terminal.hides('1 unread')
  await terminal.enter('/kb add Staging resets at noon')
  await terminal.shows('Remembered')
  await terminal.enter('/kb staging')
  await terminal.shows('│ Staging resets at noon')
  await terminal.enter('/crew')
  await terminal.shows(/harbor@attic +writer +busy/)
  await terminal.press('?')
  await terminal.shows('F12 or Ctrl-G', '/summon PERSONA [TASK]')
  await terminal.enter('/summon nobody')
  await terminal.shows(/"nobody".*forge/s, '> /summon nobody')
  await terminal.press('C-u')

  await terminal.enter('/screen harbor')
  await terminal.shows('harbor@attic running')
  harbor.script = (turn) => turn.finish('Nothing to add.')
  harbor.turns.at(-1).end()
  await terminal.shows('harbor@attic done', 'Looking.')
  await terminal.enter('/report')
  await terminal.shows('─ Report', 'Nothing to add.')

  await terminal.press('C-c')
  await terminal.shows('before', 'still running', 'exit 0', ' icanon')
  expect([await terminal.fact('alternate_on'), await terminal.fact('cursor_flag')]).toEqual(['0', '1'])
  expect(await laptop.client.attach({ name: 'forge' })).toMatchObject({ ended: null })
})

testInTmux('what needs a person comes first, and is read and answered in place', async () => {
  const [laptop, buildbox, attic] = await startCrew('laptop', 'buildbox', 'attic')
  const atlas = await addAgent(laptop, { name: 'atlas' })
  const slow = turnstile()
  const work = await workOn(
    laptop,
    checked,
    [buildbox, tester, engineer('echo b > a.txt'), engineer(slow.command, 'ember')],
    [attic, reviewer('drift', 'google'), reviewer('quill', 'openai')],
  )
  const terminal = await Terminal.open(laptop, { cwd: work.cwd, columns: 100, rows: 28 })
  const task = await work.newTask({ text: 'Turn a into b', persona: 'forge' })
  expect((await work.task(task)).state).toBe('ready')
  await work.newPlan(
    { name: 'api', task: 'Write the API', files: ['api.txt'], persona: 'ember' },
    { name: 'docs', task: 'Describe it', files: ['docs.txt'], persona: 'ember', dependencies: ['api'] },
  )
  await laptop.client.summon({ persona: 'atlas', task: 'Try it on staging' })
  const turn = await atlas.next()
  const asking = turn.ask(deploy)
  await attic.stop()
  await terminal.shows(
    /NEEDS YOU\n❯ permission +atlas@laptop +\w{8} +Run: \.\/deploy --staging\n +ship .*\n +unreachable +attic/,
    /STATIONS.*○ attic.*PERSONAS.*TASKS.*ready +Turn a into b.*PLANS/s,
    /wave 1 +api running\n +wave 2 +docs pending/,
  )

  await terminal.press('Enter')
  await terminal.shows('│ Run: ./deploy --staging', 'y approve')
  await terminal.press('y')
  await terminal.shows('Approve request')
  await terminal.press('Enter')
  expect(await asking).toBe('allow_once')
  await terminal.shows('Approved', '1 to approve')
  const askingAgain = turn.ask(deploy)
  await terminal.shows('2 to approve')
  await terminal.type('/den')
  await terminal.press('Tab', 'Tab', 'Enter')
  expect(await askingAgain).toBe('reject_once')
  await turn.finish('Done.', { usage: { inputTokens: 70, outputTokens: 7, totalTokens: 77 } })
  await terminal.shows('77 tokens in the last')

  await terminal.enter(`/diff ${task.slice(0, 8)}`)
  await terminal.shows('-a\n+b\n', 'y merge into main')
  await terminal.type('/approve ')
  await terminal.press('Tab', 'Enter')
  await terminal.shows('Ship package')
  await terminal.press('Escape')
  await terminal.hides('Ship package')
  await terminal.type('/ship ')
  await terminal.press('Tab', 'Enter')
  await terminal.shows('Ship package', 'test passed', 'PASS from', 'y merge into main')
  expect(work.read('a.txt')).toBe('a\n')
  await terminal.press('y', 'Enter')
  await terminal.shows('Shipped')
  expect(work.read('a.txt')).toBe('b\n')
  await terminal.enter('/release ember')
  await terminal.shows('ember@buildbox is released', /failed +unit api/)
})

testInTmux('what has changed elsewhere is not acted on, or shown as it was', async () => {
  const [laptop] = await startCrew('laptop')
  const slow = turnstile()
  const work = await workOn(laptop, { 'a.txt': 'a\n' }, [
    laptop,
    engineer(`${slow.command}; echo b > api.txt`),
  ])
  const propose = (name: string) =>
    laptop.client.planRun({
      cwd: work.cwd,
      content: JSON.stringify({ title: name, units: [{ name, task: 'Write it', files: [`${name}.txt`] }] }),
    })
  const [api, docs] = [await propose('api'), await propose('docs')]
  const terminal = await Terminal.open(laptop, { columns: 100 })
  await terminal.shows('2 to approve')
  await terminal.press('Down', 'Enter')
  await terminal.shows('Wave 1: docs', 'y approve')
  await terminal.press('y')
  await terminal.shows('Approve request')
  await laptop.client.deny({ id: docs.id })
  expect(await terminal.shows('no longer waiting', 'This page has changed')).not.toMatch(
    /y approve|Approve req/,
  )
  await terminal.press('Escape')
  expect(await terminal.shows('NEEDS YOU')).not.toContain('❯')

  await laptop.client.approve({ id: api.id })
  await terminal.shows('api running')
  await terminal.press('End', 'Enter')
  await terminal.shows(`Plan ${api.id.slice(0, 8)}`, 'running')
  await laptop.client.planCancel({ id: api.id })
  await terminal.shows('This page has changed', 'cancelled')

  await laptop.stop()
  await terminal.shows('As last known')
  await terminal.press('C-c')
  await terminal.shows('The station is stopped', 'exit 0')
})
