import { expect, test } from 'vitest'
import { join } from '../../src/client/index.ts'
import { formatInvite, parseInvite } from '../../src/mesh/invite.ts'
import { converged, loopback, refusal, shared, TestStation, textsOf } from '../support/stations.ts'

let founder: TestStation

shared(async () => {
  founder = await new TestStation('founder').found()
})

const newInvite = async (options = {}) => (await founder.client.invite(options)).invite
const namesAt = async ({ client }: TestStation) => (await client.status()).stations.map(({ name }) => name)

test('an invite survives what pasting adds', async () => {
  const invite = await newInvite()
  for (const pasted of [
    ` "${invite}"\n`,
    invite.replace(/.{7}/g, '$&\r\n  '),
    `crewmesh join ${invite} --station laptop`,
    `Use ${invite.replace(/.{60}/g, '$&\n')} before noon.`,
  ])
    expect(formatInvite(parseInvite(pasted))).toBe(invite)
})

test('an invite that is cut short or changed anywhere is known to be damaged', async () => {
  const invite = await newInvite()
  for (let index = 0; index < invite.length; index++) {
    const changed = invite.slice(0, index) + (invite[index] === 'A' ? 'B' : 'A') + invite.slice(index + 1)
    for (const mangled of [changed, invite.slice(0, index)])
      expect(() => parseInvite(mangled)).toThrow(expect.objectContaining({ code: 'bad-invite' }))
  }
})

test('a join that fails says why, and spends neither the invite nor the home', async () => {
  const newcomer = new TestStation('newcomer')
  const [invite, expired] = [await newInvite(), await newInvite({ expiresMs: 1 })]
  const attempt = (options: object) =>
    refusal(join({ home: newcomer.home, station: newcomer.name, invite, listen: loopback, ...options }))
  const unknown = formatInvite({ ...parseInvite(invite), secret: Buffer.alloc(16) })
  const { listen } = await founder.client.status()

  expect(await attempt({ invite: invite.slice(0, -3) })).toMatchObject({ code: 'bad-invite' })
  expect(await attempt({ invite: unknown })).toMatchObject({ code: 'bad-invite' })
  expect(await attempt({ invite: expired })).toMatchObject({ code: 'invite-expired' })
  expect(await attempt({ station: 'FOUNDER' })).toMatchObject({ code: 'name-taken' })
  expect(await attempt({ listen })).toMatchObject({ code: 'port-taken' })
  await founder.stop()
  expect(await attempt({})).toMatchObject({
    code: 'unreachable',
    message: expect.stringContaining(`${listen} refused the connection`),
  })
  expect(await refusal(newcomer.start())).toMatchObject({ code: 'no-station' })

  await founder.start()
  expect(await namesAt(founder)).toEqual(['founder'])
  await newcomer.accept(invite.replace(/.{40}/g, '$&\n'))
  expect(await namesAt(newcomer)).toEqual(['founder', 'newcomer'])
  expect(await attempt({})).toMatchObject({ code: 'already-in-crew' })
  expect(await refusal(newcomer.client.invite())).toEqual({
    code: 'not-admin',
    message: expect.stringContaining('founder'),
  })
})

test('of three stations that race for one invite, one joins', async () => {
  const invite = await newInvite()
  const racers = ['racer1', 'racer2', 'racer3'].map((name) => new TestStation(name))
  const outcomes = await Promise.all(
    racers.map((racer) =>
      racer.accept(invite).then(
        () => 'joined',
        ({ code }) => code,
      ),
    ),
  )
  expect(outcomes.toSorted()).toEqual(['invite-used', 'invite-used', 'joined'])
  expect((await namesAt(founder)).filter((name) => name.startsWith('racer'))).toEqual([
    racers[outcomes.indexOf('joined')]?.name,
  ])
})

test("an admin's newcomer reaches a member that has not heard of it, while that admin is off", async () => {
  const deputy = await new TestStation('deputy').join(founder, { admin: true })
  await founder.stop()
  const guest = await new TestStation('guest').join(deputy)
  await guest.client.message({ to: founder.address, text: 'let in by the deputy' })
  await deputy.stop()

  await founder.start()
  await converged(founder, guest)
  expect(textsOf(await founder.client.inbox())).toEqual(['let in by the deputy'])
})
