import { readFileSync } from 'node:fs'
import { expect, test } from 'vitest'
import { runCli } from '../support/cli.ts'
import { addAgent } from '../support/scripted-agent.ts'
import { startCrew } from '../support/stations.ts'
import { Terminal, testInTmux } from './tmux.ts'

testInTmux('it survives a flood, escape codes, wide characters, resizing and a restart', async () => {
  const [laptop, buildbox] = await startCrew('laptop', 'buildbox', 'attic')
  const forge = await addAgent(buildbox, { name: 'forge' }, laptop)
  const hostile = '\x1b]2;owned\x07\x1b[?1049l'
  await laptop.client.summon({ persona: 'forge', task: `直す ${hostile}` })
  const turn = await forge.next()
  const terminal = await Terminal.open(laptop)
  await terminal.shows('直す \\x1b]2;owned')
  await terminal.press('Enter')

  const line = (number: number) => `line ${number} ${'.'.repeat(90)}\n`
  for (let batch = 0; batch < 100; batch++)
    await turn.say(Array.from({ length: 1000 }, (_, at) => line(batch * 1000 + at)).join(''))
  await turn.say(`${'x'.repeat(300_000)}\n${'漢字'.repeat(30)}終\n${hostile}\nthe end\n`)
  await terminal.shows(/^(漢字){20}\n(漢字){10}終\n\\x1b\]2;owned\\x07\\x1b\[\?1049l\nthe end$/m)
  expect(await terminal.fact('alternate_on')).toBe('1')
  expect(await terminal.fact('pane_title')).not.toBe('owned')

  await terminal.press('Home')
  await terminal.shows(/^line 9\d{4} /m, 'End for the last')
  await terminal.press('End', 'PPage')
  await terminal.shows('xxxx', 'End for the last')
  await terminal.press('NPage')
  await terminal.shows('the end')

  for (const [columns, rows] of [
    [40, 10],
    [5, 3],
    [132, 40],
    [80, 24],
  ]) {
    await terminal.resize(columns, rows)
    if (columns < 40) continue
    const layout = `^ 1 overview .2 forge.*\n(.*\n){${rows - 4}}─{${columns}}\nforge>\nEnter send.*\n$`
    await terminal.shows(new RegExp(layout), 'the end')
  }

  await laptop.kill()
  await terminal.shows('station stopped', 'the end')
  await terminal.enter('!stop that')
  await terminal.shows('not running', 'forge> !stop that')
  await laptop.start()
  await turn.say('still here\n')
  await terminal.shows('the end\nstill here')
  await terminal.hides('not running')
  await terminal.press('Enter')
  expect((await forge.next()).text).toContain('stop that')

  process.kill(Number(readFileSync(terminal.pidFile, 'utf8')), 'SIGTERM')
  await terminal.shows('exit 0', ' icanon')
  expect([await terminal.fact('alternate_on'), await terminal.fact('wrap_flag')]).toEqual(['0', '1'])
})

testInTmux('it starts a stopped station, and can open on a tab with something typed', async () => {
  const [laptop] = await startCrew('laptop')
  await laptop.client.personaAdd({ name: 'echo', run: 'echo all is well' })
  const { id } = await laptop.client.summon({ persona: 'echo' })
  await laptop.client.wait({ id })
  await laptop.stop()
  const built = (path: string) => JSON.stringify(new URL(`../../dist/cli/${path}.js`, import.meta.url))
  const program = `
    import { openDashboard } from ${built('commands/dashboard')}
    import { Invocation } from ${built('invocation')}
    await openDashboard(new Invocation([]), { attach: '${id}', input: '/summon echo ' })`
  const terminal = await Terminal.open(laptop, { args: ['--input-type=module', '--eval', program] })
  await terminal.shows('[2 echo]', 'all is well', '> /summon echo')
})

test('without a terminal it refuses, and says what to use', async () => {
  expect(await runCli(['dashboard'])).toMatchObject({
    status: 1,
    stdout: '',
    stderr: expect.stringMatching(/needs a terminal.*crewmesh status/),
  })
})
