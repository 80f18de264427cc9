import { randomBytes } from 'node:crypto'
import { expect, test } from 'vitest'
import { makeProject, turnstile } from '../assignments/project.ts'
import { seenBy } from '../support/faults.ts'
import { bytesOf, converged, type TestStation, take, textsOf } from '../support/stations.ts'
import { behindNat, Host, Switch } from './hosts.ts'

const mailAt = async ({ client }: TestStation) => textsOf(await client.inbox({ all: true }))
const isOnline = async (one: TestStation, name: string) => (await seenBy(one, name)).online

test('two stations behind separate NATs work together through the one that can be reached, and after it restarts', async () => {
  const internet = new Switch()
  const server = new Host().plug(internet, '203.0.113.1/24')
  const hub = await server.station('hub')
  const laptop = await behindNat(internet, '203.0.113.2/24').host.station('laptop', hub)
  const box = await behindNat(internet, '203.0.113.3/24').host.station('box', hub)
  const slow = turnstile()
  await box.client.personaAdd({ name: 'forge', run: `cat a; ${slow.command}; echo b > b` })
  await converged(hub, laptop, box)
  expect([(await seenBy(laptop, 'hub')).route, (await seenBy(laptop, 'box')).route]).toEqual([
    'direct',
    'relayed',
  ])

  await hub.kill()
  await server.launch(hub, 'start')
  const { id } = await laptop.client.summon({ persona: 'forge', cwd: makeProject({ a: 'live' }).cwd })
  expect(String((await take(laptop.client.screen({ name: id, follow: true }), 1))[0])).toBe('live')
  slow.open()
  expect(await laptop.client.wait({ id })).toMatchObject({ state: 'done', branch: expect.any(String) })

  await hub.client.stationPromote({ name: 'box' })
  await converged(hub, box)
  const outside = new Host().plug(internet, '203.0.113.4/24')
  await expect(outside.station('late', box)).rejects.toMatchObject({
    stdout: expect.stringMatching(/192\.168\.1\.2:7419 has no route.*behind a router/),
  })
})

async function lan(...options: string[]) {
  const network = new Switch()
  const hosts = ['10.0.0.1/24', '10.0.0.2/24'].map((address) => new Host().plug(network, address))
  for (const host of hosts) host.run('ip route add 224.0.0.0/4 dev eth0')
  const desk = await hosts[0].station('desk', undefined, ...options)
  const laptop = await hosts[1].station('laptop', desk, ...options)
  return { hosts, desk, laptop }
}

test('a partition in one direction is noticed, and what was written on both sides arrives once it heals', async () => {
  const { hosts, desk, laptop } = await lan()
  hosts[0].filter('input', 'iifname eth0 drop')
  for (const [from, to] of [
    [desk, laptop],
    [laptop, desk],
  ])
    await from.client.message({ to: to.address, text: from.name })
  await expect
    .poll(async () => [await isOnline(desk, 'laptop'), await isOnline(laptop, 'desk')])
    .toEqual([false, false])
  hosts[0].filter('input')
  await converged(desk, laptop)
  expect([await mailAt(desk), await mailAt(laptop)]).toEqual([['laptop'], ['desk']])
})

test('with one packet in twenty lost, mail arrives once and in order, and a report whole', async () => {
  const { hosts, desk, laptop } = await lan()
  for (const host of hosts) host.filter('input', 'iifname eth0 numgen random mod 20 == 0 drop')
  const texts = Array.from({ length: 200 }, (_, index) => `${index}`)
  for (const text of texts) await desk.client.message({ to: laptop.address, text })
  await expect.poll(() => mailAt(laptop)).toEqual(texts)
  const content = randomBytes(2 ** 22)
  const { id } = await desk.client.reportSend({ to: 'all', topic: 'large', content })
  await converged(desk, laptop)
  expect((await bytesOf(laptop.client.reportRead({ id, follow: true }))).equals(content)).toBe(true)
})

const move = (host: Host, address: string) =>
  host.run(`ip addr flush dev eth0; ip addr add ${address} dev eth0; ip route replace 224.0.0.0/4 dev eth0`)

test('a laptop that wakes on a new address is back and drained within 10 s, with multicast blocked', async () => {
  const { hosts, desk, laptop } = await lan()
  for (const host of hosts) host.filter('output', 'udp dport 5353 drop')
  laptop.signal('SIGSTOP')
  move(hosts[1], '10.0.0.77/24')
  await Promise.all(
    Array.from({ length: 1000 }, (_, index) => desk.client.message({ to: laptop.address, text: `${index}` })),
  )
  await expect.poll(() => isOnline(desk, 'laptop')).toBe(false)
  laptop.signal('SIGCONT')
  await expect.poll(async () => (await mailAt(laptop)).length, { timeout: 10_000 }).toBe(1000)
  expect((await laptop.client.status()).addresses).toContain('10.0.0.77:7419')
})

test('mDNS finds a member when both have new addresses', async () => {
  const { hosts, desk, laptop } = await lan()
  await Promise.all([desk.stop(), laptop.stop()])
  for (const [index, station] of [desk, laptop].entries()) {
    move(hosts[index], `10.0.0.${index + 50}/24`)
    await hosts[index].launch(station, 'start')
  }
  await converged(desk, laptop)
  expect((await seenBy(desk, 'laptop')).route).toBe('direct')
})

test('a crew forms over IPv6 alone, where there is no multicast route', async () => {
  const network = new Switch()
  const desk = await new Host()
    .plug(network, '2001:db8::1/64')
    .station('desk', undefined, '--listen', '[::]:7419')
  const laptop = await new Host()
    .plug(network, '2001:db8::2/64')
    .station('laptop', desk, '--listen', '[::]:7419')
  expect((await laptop.client.message({ to: desk.address, text: 'hello', wait: true })).state).toBe('stored')
})

test('a station on loopback sends nothing beyond it', async () => {
  const { hosts, desk, laptop } = await lan()
  await Promise.all([desk.stop(), laptop.stop()])
  hosts[1].filter('output', 'oifname eth0 meta l4proto { tcp, udp } counter')
  await hosts[1].launch(laptop, 'start', '--listen', '127.0.0.1:0')
  await expect.poll(async () => (await seenBy(laptop, 'desk')).problem).toContain('listens only on loopback')
  expect(hosts[1].run('nft list ruleset')).toContain('packets 0 ')
})
